// Reports a broken precondition, found on the host, through the check macro.
#pragma once

#include <string>

#include "Check.h"

namespace Eigen::internal::gpu {

EIGEN_GPU_COLD inline gpuError_t gpuContractViolation(const std::string& cause, gpuError_t code) {
  ErrorDetails details;
  details.code = code;
  details.kind = GpuErrorKind::Contract;
  details.summary = cause;
  return noteOwnFailure(std::move(details));
}

// Returns false, for `return holds || reportViolation(...)`. No cause stands for a failure that has had its report.
EIGEN_GPU_COLD inline bool reportViolation(const std::string& cause, gpuError_t code = gpuErrorInvalidValue) {
  return !cause.empty() && EIGEN_GPU_TRY(gpuContractViolation(cause, code));
}

}  // namespace Eigen::internal::gpu
