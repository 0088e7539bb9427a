#pragma once

#include "core/backend/guest.hpp"
#include "project/environment/recipe.hpp"

namespace sandbox::environment {

/// Copies a loan's files from all those of its lender. Throws if a path names nothing.
void carry_loan(const Loan& loan, FileTree& lender, Guest& borrower);

}  // namespace sandbox::environment
