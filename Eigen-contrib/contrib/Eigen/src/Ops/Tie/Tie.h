// tie(a, b, ...).device(d) = ...: one assignment with several outputs.
#pragma once

#include <tuple>

#include "../../Lowering/Executor.h"
#include "../../Primitives/Pair.h"
#include "TieOnCpu.h"
#if EIGEN_GPU_HAS_KERNELS
#include "TieOnGpu.h"
#endif

namespace Eigen {
namespace internal::gpu {

template <typename Device, typename... Outputs>
struct TiedOnDevice {
  static constexpr bool kOnGpu = std::is_same_v<Device, GpuDevice>;
  static_assert(!kOnGpu || EIGEN_GPU_HAS_KERNELS,
                "An assignment on a GpuDevice needs nvcc, or EigenContrib::Emulator.");

  template <typename... Inputs>
  TiedOnDevice& operator=(const std::tuple<Inputs...>& inputs) {
    static_assert(sizeof...(Inputs) == sizeof...(Outputs), "tie() needs one expression for each of its outputs.");
    if constexpr (sizeof...(Inputs) == sizeof...(Outputs)) {
      if constexpr ((isAssignable<Outputs, Inputs>() && ...)) {
        const auto sides = std::apply([](const auto&... each) { return referencesTo(each...); }, inputs);
        if constexpr (kOnGpu) {
          const InStatement statement(caller);
          assignEach(outputs, sides, device);
        } else {
          assignEachOnCpu(outputs, sides, device);
        }
      }
    }
    return *this;
  }

  template <typename Pairs>
  TiedOnDevice& operator=(const TensorBase<Pairs, ReadOnlyAccessors>& pairs) {
    static_assert(sizeof...(Outputs) == 2, "A tensor of pairs takes two outputs; for more, assign a std::tuple.");
    static_assert(std::is_same_v<ScalarOf<Pairs>, contrib::Pair<ScalarOf<Outputs>...>>,
                  "The tied tensors must have the types of the pair.");
    static_assert((kLayoutsAgree<Outputs, Pairs> && ...), "The tied tensors have different layouts.");
    if constexpr (kOnGpu) {
      const InStatement statement(caller);
      assignPairs(itemAt<0>(outputs), itemAt<1>(outputs), static_cast<const Pairs&>(pairs), device);
    } else {
      assignPairsOnCpu(itemAt<0>(outputs), itemAt<1>(outputs), static_cast<const Pairs&>(pairs), device);
    }
    return *this;
  }

  Tuple<Outputs&...> outputs;
  const Device& device;
  Caller caller;
};

template <typename... Outputs>
struct Tie {
  template <typename Device>
  TiedOnDevice<Device, Outputs...> device(const Device& on, Caller caller = Caller()) const {
    return {outputs, on, caller};
  }

  Tuple<Outputs&...> outputs;
};

}  // namespace internal::gpu

namespace contrib {

/// Several outputs of one assignment, each a tensor or a writable view. Assign a `std::tuple` of expressions, all of
/// which see the old values, or a tensor of Pair. Outputs that overlap are reported. Use the result within the same
/// statement.
/// @snippet ReferenceTest.cu tie
/// @ingroup operations
template <typename... Outputs>
auto tie(Outputs&&... outputs) {
  static_assert((!std::is_const_v<std::remove_reference_t<Outputs>> && ...),
                "tie() takes tensors that can be written.");
  return internal::gpu::Tie<std::remove_reference_t<Outputs>...>{{{{outputs}...}}};
}

}  // namespace contrib
}  // namespace Eigen
