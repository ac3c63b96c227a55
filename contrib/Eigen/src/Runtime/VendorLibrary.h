// A vendor's library, opened at its first use. So a program needs no flag to get it, starts as quickly without it, and
// runs where it is missing.
#pragma once

#include <dlfcn.h>

#include <string>

#include "Check.h"
#include "Environment.h"

#if EIGEN_GPU_WITH_HIP
#include "Hip/Libraries.h"
#else
#include "Cuda/Libraries.h"
#endif

namespace Eigen::internal::gpu {

// How a library words its statuses, of which zero is success.
struct StatusWords {
  std::string (*name)(int status);
  int out_of_memory;
};

template <typename... Parameters>
struct LibraryFunction {
  const char* name;
  int (*address)(Parameters...) = nullptr;
  StatusWords words{};
};

class VendorLibrary {
 public:
  VendorLibrary([[maybe_unused]] const std::string& file, StatusWords words) : words_(words) {
#if !defined(EIGEN_GPU_EMULATOR) && !defined(EIGEN_GPU_NO_LIBRARIES)
    if (!isSwitchedOn("EIGEN_GPU_LIBRARIES", true)) return;
    handle_ = dlopen(file.c_str(), RTLD_LAZY);
#if defined(EIGEN_GPU_LIBRARY_DIR)
    if (handle_ == nullptr) handle_ = dlopen((EIGEN_GPU_LIBRARY_DIR "/" + file).c_str(), RTLD_LAZY);
#endif
#endif
  }

  // Returns whether the library is there, with all of these.
  template <typename... Functions>
  bool provides(Functions&... functions) const {
    return handle_ != nullptr && (find(functions) && ...);
  }

 private:
  template <typename Function>
  bool find(Function& function) const {
    function.address = reinterpret_cast<decltype(function.address)>(dlsym(handle_, function.name));
    function.words = words_;
    return function.address != nullptr;
  }

  void* handle_ = nullptr;
  StatusWords words_;
};

// Call it inside EIGEN_GPU_TRY.
template <typename... Parameters, typename... Arguments>
gpuError_t gpuLibraryCall(const LibraryFunction<Parameters...>& function, Arguments... arguments) {
  const int status = function.address(arguments...);
  if (status == 0) return gpuSuccess;
  ErrorDetails details;
  details.code = status == function.words.out_of_memory ? gpuErrorMemoryAllocation : gpuErrorUnknown;
  details.kind = GpuErrorKind::LibraryCall;
  details.library_status = status;
  details.summary =
      std::string(function.name) + " failed: " + function.words.name(status) + " (" + std::to_string(status) + ")";
  return noteOwnFailure(std::move(details));
}

// The libraries take workspaces at multiples of this, which a user's allocator need not give.
constexpr std::size_t kWorkspaceAlignment = 256;

}  // namespace Eigen::internal::gpu
