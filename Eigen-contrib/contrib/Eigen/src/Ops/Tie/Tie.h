// tie(a, b).device(d) = pairs: assigns the two halves of a tensor of Pair to two tensors.
#pragma once

#include "../../Lowering/Executor.h"
#include "TiedOp.h"

namespace Eigen {
namespace internal::gpu {

// Where the elements of a destination on the host start, in ascending order.
template <typename Destination>
std::vector<std::uintptr_t> addressesOf(const Destination& destination) {
  const DefaultDevice cpu;
  TensorEvaluator<Destination, DefaultDevice> elements(destination, cpu);
  std::vector<std::uintptr_t> addresses(static_cast<std::size_t>(array_prod(elements.dimensions())));
  typename traits<Destination>::Index i = 0;
  for (std::uintptr_t& address : addresses) address = reinterpret_cast<std::uintptr_t>(&elements.coeffRef(i++));
  if (!std::is_sorted(addresses.begin(), addresses.end())) std::sort(addresses.begin(), addresses.end());
  return addresses;
}

template <typename First, typename Second>
bool areApartOnHost(const First& first, const Second& second) {
  const std::vector<std::uintptr_t> firsts = addressesOf(first), seconds = addressesOf(second);
  for (auto a = firsts.begin(), b = seconds.begin(); a != firsts.end() && b != seconds.end(); ++(*a < *b ? a : b)) {
    if (*a < *b + sizeof(ScalarOf<Second>) && *b < *a + sizeof(ScalarOf<First>)) {
      return reportViolation(
          "a tied output overlaps another output of the same assignment, whose values would be lost");
    }
  }
  return true;
}

template <typename First, typename Second, typename Device>
struct TiedOnDevice {
  template <typename Pairs>
  TiedOnDevice& operator=(const Pairs& pairs) {
    using Tied = TiedOp<First, Second>;
    static_assert(std::is_same_v<ScalarOf<Pairs>, ScalarOf<Tied>>, "The tied tensors must have the types of the pair.");
    if constexpr (std::is_same_v<Device, GpuDevice>) {
      using Assign = TensorAssignOp<Tied, const Pairs>;
      TensorExecutor<const Assign, GpuDevice>::run(Assign(tied, pairs), device);
    } else if (!kChecksEnabled || areApartOnHost<First, Second>(tied.first, tied.second)) {
      const TensorEvaluator<const Pairs, Device> measured(pairs, device);
      Tensor<ScalarOf<Pairs>, kRankOf<Pairs>, traits<Pairs>::Layout> both(
          toDimensions<DenseIndex>(toShape<kRankOf<Pairs>>(measured.dimensions())));
      both.device(device) = pairs;
      tied.first.device(device) = both.unaryExpr([](const ScalarOf<Pairs>& pair) { return pair.first; });
      tied.second.device(device) = both.unaryExpr([](const ScalarOf<Pairs>& pair) { return pair.second; });
    }
    return *this;
  }

  TiedOp<First, Second> tied;
  const Device& device;
};

template <typename First, typename Second>
struct Tie {
  template <typename Device>
  TiedOnDevice<First, Second, Device> device(const Device& on) const {
    return {{first, second}, on};
  }

  First& first;
  Second& second;
};

}  // namespace internal::gpu

namespace contrib {

// Each is a tensor or a writable view. Use the result within the same statement.
template <typename First, typename Second>
auto tie(First&& first, Second&& second) {
  using Tie = internal::gpu::Tie<std::remove_reference_t<First>, std::remove_reference_t<Second>>;
  static_assert(!std::is_const_v<std::remove_reference_t<First>> && !std::is_const_v<std::remove_reference_t<Second>>,
                "tie() takes tensors that can be written.");
  return Tie{first, second};
}

}  // namespace contrib
}  // namespace Eigen
