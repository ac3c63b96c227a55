// The node for gather.
#pragma once

#include "GatherLoader.h"
#include "GatherOp.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

template <typename Source, typename Indices>
struct Node<GatherOp<Source, Indices>> : NodeBase<GatherOp<Source, Indices>> {
  Node(const GatherOp<Source, Indices>& expr, Verdict& verdict)
      : source(expr.source(), verdict),
        indices(expr.indices(), verdict),
        geometry(expr.measure(source.shape, indices.shape, this->shape, verdict)) {}

  void inspect(OperandCheck& check, const Access& access) const {
    source.inspect(check, access.scattered());
    indices.inspect(check, access.scattered());
  }

  auto loader(Queue& queue) const {
    return GatherLoader<decltype(source.loader(queue)), decltype(indices.loader(queue))>{
        source.loader(queue), indices.loader(queue), geometry};
  }

  NodeOf<Source> source;
  NodeOf<Indices> indices;
  GatherGeometry geometry;
};

}  // namespace Eigen::internal::gpu
