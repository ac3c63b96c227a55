// Large attention of 16-bit types by cuDNN, whose kernels have the matrix instructions of each architecture.
#pragma once

#include "../../Kernels/Elementwise.h"
#include "../../Runtime/Vendor/DnnAttention.h"
#include "AttendOnTensorCores.h"

namespace Eigen::internal::gpu {

// A text has any length, and a shape that comes once would not repay its plan. Shapes come again where they are padded
// to round lengths, and where a whole batch has one length without a mask, as images do.
inline bool repaysLibraryPlan(const AttentionShape<float>& shape, const DeviceLimits& limits) {
  const double terms = static_cast<double>(shape.batch * shape.heads * shape.queries) *
                       static_cast<double>(shape.keys * smaller(shape.depth, shape.value_depth));
  const bool recurs =
      (shape.queries | shape.keys) % AttentionPolicy::kRoundLength == 0 || (shape.batch > 1 && !shape.causal);
  return terms / limits.multiprocessors >=
         (recurs ? AttentionPolicy::kFewestTermsForLibrary : AttentionPolicy::kFewestTermsForAnyShape);
}

// From the first element to the last, or none if the library cannot take these strides.
template <typename T>
Index spanForLibrary(const HeadMatrices<T>& x, const Shape<4>& extents, bool heads_may_repeat) {
  Index span = extents[3];
  bool suits = x.strides[3] == 1 && span % packetLengthFor(sizeof(T)) == 0;
  for (const int axis : {0, 1, 2}) {
    span += (extents[axis] - 1) * x.strides[axis];
    suits &= x.strides[axis] % packetLengthFor(sizeof(T)) == 0 &&
             (x.strides[axis] != 0 || extents[axis] == 1 || (axis == 1 && heads_may_repeat));
  }
  return suits && span <= kLargestNarrowIndex ? span : 0;
}

// Returns false if it leaves the work to us. The operands' alignment has no part in that, so it changes no result.
template <typename T, typename Mask>
bool tryLibraryAttention(Queue& queue, AttentionTask<T, Mask> task) {
  const AttentionShape<float>& shape = task.shape;
  if (task.mask.data != nullptr || !(shape.scale > 0) || (shape.causal && shape.queries != shape.keys) ||
      smaller(shape.queries, shape.keys) < AttentionPolicy::kShortestForLibrary ||
      !repaysLibraryPlan(shape, queue.limits())) {
    return false;
  }
  const Index spans[] = {
      spanForLibrary(task.q, {shape.batch, shape.heads, shape.queries, shape.depth}, false),
      spanForLibrary(task.k, {shape.batch, shape.heads, shape.keys, shape.depth}, true),
      spanForLibrary(task.v, {shape.batch, shape.heads, shape.keys, shape.value_depth}, true),
      spanForLibrary(task.output, {shape.batch, shape.heads, shape.queries, shape.value_depth}, false)};
  if (anyOf(spans, [](Index span) { return span == 0; }) || !dnn().found()) return false;
  const auto mend = tensorCoreKernelFor<true>(queue, task);
  if (mend == nullptr) return false;

  int n = 0;
  for (HeadMatrices<const T>* x : {&task.q, &task.k, &task.v}) {
    const Index span = spans[n++];
    x->data = inMemory(queue, DenseLoader<T>{x->data, span}, span);
  }
  const AlignedOutput<T> aligned(queue, task.output.data, spans[n]);
  task.output.data = aligned.data();
  const auto narrow = [](Index number) { return static_cast<int>(number); };
  const auto stridesOf = [&](const auto& x) {
    return std::array{narrow(x.strides[0]), narrow(x.strides[1]), narrow(x.strides[2])};
  };
  const DnnAttention work{std::is_same_v<T, bfloat16> ? dnn_names::Type::Bfloat16 : dnn_names::Type::Half,
                          narrow(shape.batch),
                          narrow(shape.heads),
                          narrow(shape.queries),
                          narrow(shape.keys),
                          narrow(shape.depth),
                          narrow(shape.value_depth),
                          shape.causal,
                          shape.scale,
                          {task.q.data, task.k.data, task.v.data, task.output.data},
                          {stridesOf(task.q), stridesOf(task.k), stridesOf(task.v), stridesOf(task.output)}};
  const auto workspace = [&](std::size_t bytes) { return queue.workspace(bytes); };
  if (!queue.thenUnlessDeclined([&] { return dnn().run(queue.context(), queue.device().stream(), work, workspace); }))
    return false;
  queue.log("attention by the vendor's library", shape.queries, "queries", shape.keys, "keys");
  // It multiplies a hidden value by zero, which makes NaN of one that is not finite.
  if (shape.causal) queueOnTensorCores(queue, task, mend, "attention again where it is not finite");
  aligned.copyBack(queue);
  return true;
}

}  // namespace Eigen::internal::gpu
