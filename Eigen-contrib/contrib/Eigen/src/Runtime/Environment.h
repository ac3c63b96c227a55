// Switches in the environment. Zero is off, and any other value is on.
#pragma once

#include <cstdlib>
#include <cstring>

namespace Eigen::internal::gpu {

inline bool isSwitchedOn(const char* variable, bool by_default = false) {
  const char* setting = std::getenv(variable);
  return setting == nullptr || *setting == '\0' ? by_default : std::strcmp(setting, "0") != 0;
}

}  // namespace Eigen::internal::gpu
