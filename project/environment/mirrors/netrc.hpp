#pragma once

#include "project/environment/mirrors/survey.hpp"

namespace sandbox::environment {

/// The login that the user's netrc file has for this very host. Its `default` entry is never used.
UserSetting netrc_login(MirrorSurvey& survey, const Destination& place);

}  // namespace sandbox::environment
