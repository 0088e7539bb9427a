#pragma once

#include "guest/variables.hpp"

// The certificate authorities that a sandbox trusts beside its image's. The image's own files never change.
namespace sandbox::guest {

/// Points programs at files that hold `authorities`, those of the image, and those that `variables` named.
/// The files are written again whenever one of these has changed. Does nothing if there are no `authorities`.
void trust_also(const std::string& authorities, Variables& variables);

/// For programs that still run with those variables: leaves only the image's authorities in the files.
void withdraw_trust();

/// Removes the files, which a copy of a sandbox has from its source.
void remove_trust_files();

}  // namespace sandbox::guest
