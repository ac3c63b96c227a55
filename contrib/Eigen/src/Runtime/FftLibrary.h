// Fourier transforms through cuFFT. A test compares the numbers here with those of its header.
#pragma once

#include <algorithm>

#include "Card.h"
#include "VendorLibrary.h"

namespace Eigen::internal::gpu {

enum class FftType { ComplexFloat = 0x29, ComplexDouble = 0x69 };
constexpr int kFftOutOfMemory = 2;
constexpr int kMostLibraryFftAxes = 3;

// `batch` contiguous transforms.
struct FftBatch {
  FftType type;
  long long batch;
  int rank;
  std::array<long long, kMostLibraryFftAxes> lengths;  // slowest first, then zeros
  int sign;                                            // of the exponent
  const void* from;
  void* to;
};

class FftLibrary {
 public:
  // Its version is one behind the toolkit's.
  FftLibrary()
      : found_(VendorLibrary("libcufft.so." + std::to_string(CUDART_VERSION / 1000 - 1), {statusName, kFftOutOfMemory})
                   .provides(create_, destroy_, set_auto_allocation_, make_plan_, set_stream_, set_workspace_,
                             run_float_, run_double_)) {}

  bool found() const { return found_; }

  // `workspace(bytes)` gives aligned memory for this stream, or null after a failure. The card must be current.
  template <typename Workspace>
  bool transform(Card& card, gpuStream_t stream, const FftBatch& work, const Workspace& workspace) const {
    const auto lock = card.libraries.lock(card.resets);
    bool capturing = false;
    if (!EIGEN_GPU_TRY(gpuStreamIsCapturing(stream, &capturing))) return false;
    FftPlan* plan = planFor(card.libraries, work, capturing);
    if (plan == nullptr) return false;
    plan->captured |= capturing;
    plan->last_use = ++card.libraries.fft_uses;
    const int handle = plan->handle;
    if (plan->workspace_bytes != 0) {
      void* memory = workspace(plan->workspace_bytes);
      if (memory == nullptr || !EIGEN_GPU_TRY(gpuLibraryCall(set_workspace_, handle, memory))) return false;
    }
    const auto& run = work.type == FftType::ComplexFloat ? run_float_ : run_double_;
    return EIGEN_GPU_TRY(gpuLibraryCall(set_stream_, handle, stream)) &&
           EIGEN_GPU_TRY(gpuLibraryCall(run, handle, work.from, work.to, work.sign));
  }

  static const char* statusName(int status) {
    constexpr const char* kNames[] = {"CUFFT_SUCCESS",      "CUFFT_INVALID_PLAN",  "CUFFT_ALLOC_FAILED",
                                      "CUFFT_INVALID_TYPE", "CUFFT_INVALID_VALUE", "CUFFT_INTERNAL_ERROR",
                                      "CUFFT_EXEC_FAILED",  "CUFFT_SETUP_FAILED",  "CUFFT_INVALID_SIZE"};
    return static_cast<std::size_t>(status) < std::size(kNames) ? kNames[status] : "a cufftResult";
  }

 private:
  // A plan holds device memory, so a service that sees ever new shapes must not keep them all.
  static constexpr std::size_t kMostPlans = 128;

  FftPlan* planFor(LibraryState& state, const FftBatch& work, bool capturing) const {
    const std::array<long long, 5> key{static_cast<int>(work.type), work.batch, work.lengths[0], work.lengths[1],
                                       work.lengths[2]};
    const auto known = state.fft_plans.find(key);
    if (known != state.fft_plans.end()) return &known->second;
    FftPlan plan;
    const bool made = outsideCapture([&] { return (capturing || makeRoom(state)) && make(plan, work); });
    return made ? &(state.fft_plans[key] = plan) : nullptr;
  }

  bool make(FftPlan& plan, FftBatch work) const {
    if (!EIGEN_GPU_TRY(gpuLibraryCall(create_, &plan.handle))) return false;
    OnFailure destroy([&] { destroy_.address(plan.handle); });
    return destroy.unless(
        EIGEN_GPU_TRY(gpuLibraryCall(set_auto_allocation_, plan.handle, 0)) &&
        EIGEN_GPU_TRY(gpuLibraryCall(make_plan_, plan.handle, work.rank, work.lengths.data(), nullptr, 1, 0, nullptr, 1,
                                     0, work.type, work.batch, &plan.workspace_bytes)));
  }

  // Drops the plan that has rested longest, unless a graph may hold it. The library waits for the card as it frees.
  bool makeRoom(LibraryState& state) const {
    if (state.fft_plans.size() < kMostPlans) return true;
    const auto oldest = std::min_element(state.fft_plans.begin(), state.fft_plans.end(), [](auto& a, auto& b) {
      return std::pair(a.second.captured, a.second.last_use) < std::pair(b.second.captured, b.second.last_use);
    });
    if (oldest->second.captured) return true;
    const int handle = oldest->second.handle;
    state.fft_plans.erase(oldest);
    return static_cast<bool>(EIGEN_GPU_TRY(gpuLibraryCall(destroy_, handle)));
  }

  using Long = long long;

  LibraryFunction<int*> create_{"cufftCreate"};
  LibraryFunction<int> destroy_{"cufftDestroy"};
  LibraryFunction<int, int> set_auto_allocation_{"cufftSetAutoAllocation"};
  LibraryFunction<int, int, Long*, Long*, Long, Long, Long*, Long, Long, FftType, Long, std::size_t*> make_plan_{
      "cufftMakePlanMany64"};
  LibraryFunction<int, gpuStream_t> set_stream_{"cufftSetStream"};
  LibraryFunction<int, void*> set_workspace_{"cufftSetWorkArea"};
  LibraryFunction<int, const void*, void*, int> run_float_{"cufftExecC2C"};
  LibraryFunction<int, const void*, void*, int> run_double_{"cufftExecZ2Z"};
  bool found_;
};

EIGEN_GPU_ONE_PER_PROCESS const FftLibrary& fftLibrary() {
  static const FftLibrary library;
  return library;
}

}  // namespace Eigen::internal::gpu
