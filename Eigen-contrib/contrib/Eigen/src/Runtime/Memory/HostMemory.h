// Asks the operating system about an address that the runtime does not know.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <optional>

#include "../Errors/Check.h"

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

// Whether it is host memory that has not been pinned. There is no answer after a failure, which has been reported.
inline std::optional<bool> isPageable(const void* address) {
  PointerInfo info;
  if (!EIGEN_GPU_TRY(gpuGetPointerInfo(&info, address))) return std::nullopt;
  return info.kind == MemoryKind::Unknown && hostCanRead(address);
}

}  // namespace Eigen::internal::gpu
