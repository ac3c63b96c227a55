// The ROCm that the emulator behaves as.
#pragma once

#if !defined(EIGEN_GPU_EMULATOR_ROCM)
#define EIGEN_GPU_EMULATOR_ROCM 6
#endif
#if EIGEN_GPU_EMULATOR_ROCM < 5 || EIGEN_GPU_EMULATOR_ROCM > 7
#error "EIGEN_GPU_EMULATOR_ROCM must be 5, 6 or 7."
#endif

#define HIP_VERSION_MAJOR EIGEN_GPU_EMULATOR_ROCM
