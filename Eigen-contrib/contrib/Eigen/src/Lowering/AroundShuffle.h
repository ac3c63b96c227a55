// Computes an expression around one shuffle as that leaves its tiles, through a context like those of Fusion.h.
#pragma once

#include "../Expr/Epilogue.h"
#include "../Kernels/Transpose/Transpose.h"

namespace Eigen::internal::gpu {

struct AfterShuffle {
  operator Queue&() const { return queue; }
  Queue& queue;
};

// Returns false, having queued nothing, where tiles would not help. The node is not empty.
template <typename AnyNode, typename Store>
bool tryAroundShuffle(const AnyNode& node, const Store& target, Queue& queue) {
  const auto& shuffle = node.shuffle();
  AfterShuffle context{queue};
  using Input = decltype(shuffle.operand.loader(queue));
  using Output = ComputingStore<typename Input::Scalar, decltype(node.loader(context)), Store>;
  constexpr std::size_t kWidest = larger(larger(Input::kWidest, sizeof(typename Input::Scalar)),
                                         larger(decltype(Output::expression)::kWidest, sizeof(typename Store::Scalar)));
  if constexpr (kWidest <= kWideBytes) {
    const auto plan = planBoxesTo<runLengthFor(kWidest)>(queue, target, shuffle.map, node.size());
    if (plan.tiles > 0) {
      const Input input = shuffle.operand.loader(queue);
      queueBoxes<runLengthFor(kWidest)>(queue, input, Output{node.loader(context), target}, plan);
      return true;
    }
  }
  return false;
}

}  // namespace Eigen::internal::gpu
