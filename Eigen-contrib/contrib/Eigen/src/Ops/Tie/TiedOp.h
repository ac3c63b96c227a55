// Two destinations of one shape, as a single one whose elements are pairs.
#pragma once

#include "../Reduce/StatisticReducers.h"
#include "../../Lowering/AddedOp.h"

namespace Eigen::internal {
namespace gpu {
template <typename First, typename Second>
class TiedOp;
}

template <typename First, typename Second>
struct traits<gpu::TiedOp<First, Second>>
    : gpu::AddedOpTraits<First, gpu::kRankOf<First>, contrib::Pair<gpu::ScalarOf<First>, gpu::ScalarOf<Second>>> {};

template <typename First, typename Second>
class gpu::TiedOp : public AddedOp<TiedOp<First, Second>> {
  static_assert(kLayoutsAgree<First, Second>, "The tied tensors have different layouts.");

 public:
  TiedOp(First& one, Second& other) : first(one), second(other) {}

  First& first;
  Second& second;
};

}  // namespace Eigen::internal
