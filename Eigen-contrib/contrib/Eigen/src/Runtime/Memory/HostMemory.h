// Asks the operating system about an address that the runtime does not know.
#pragma once

#include <unistd.h>

#include <cerrno>

namespace Eigen::internal::gpu {

// A write to a pipe fails, where a plain read would crash. True if there is no way to tell.
inline bool hostCanRead(const void* address) {
  int ends[2];
  if (pipe(ends) != 0) return true;
  const bool readable = write(ends[1], address, 1) == 1 || errno != EFAULT;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

}  // namespace Eigen::internal::gpu
