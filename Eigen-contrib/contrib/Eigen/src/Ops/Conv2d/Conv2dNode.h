// conv2d on a GPU: by cuDNN, or else for each group as a product of the filters with the input's patches (implicit
// GEMM).
#pragma once

#include "../../Kernels/EachIndex.h"
#include "../../Kernels/Product/MultiplyEach.h"
#include "../../Lowering/AppliedNode.h"
#include "../../Lowering/BlasTypes.h"
#include "../../Lowering/InStrides.h"
#include "../../Runtime/Vendor/DnnConvolution.h"
#include "Conv2dOp.h"

namespace Eigen::internal::gpu {

template <std::size_t Count>
std::array<int, Count> asInts(const std::array<Index, Count>& numbers) {
  std::array<int, Count> ints{};
  std::transform(numbers.begin(), numbers.end(), ints.begin(), [](Index number) { return static_cast<int>(number); });
  return ints;
}

// The library counts in ints, and with the padding.
template <typename T>
bool suitsLibrary(const Conv2dOp<T, true>& op) {
  const Shape<4> padded{op.input[0], op.input[1] + 2 * op.padding[0], op.input[2] + 2 * op.padding[1], op.input[3]};
  const auto fits = [](const Shape<4>& shape) {
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()) <= kLargestNarrowIndex;
  };
  return fits(padded) && fits(op.filters) && fits(op.result) &&
         countElements(op.result) >= divideUp(ProductPolicy::kFewestTermsForLibrary, op.depth()) && dnn().found();
}

// The operands are aligned. Returns false if the library declines.
template <typename T>
bool tryLibraryConvolution(const Conv2dOp<T, true>& op, const T* input, const T* weights, T* output, Queue& queue) {
  const Index size = countElements(op.result);
  const AlignedOutput<T> aligned(queue, output, size);
  const DnnConvolution work{kBlasTypeOf<T>,
                            asInts(op.input),
                            asInts(op.filters),
                            asInts(op.result),
                            asInts(op.stride),
                            asInts(op.padding),
                            asInts(op.dilation),
                            static_cast<int>(op.groups),
                            input,
                            weights,
                            aligned.data()};
  const auto workspace = [&](std::size_t bytes) { return queue.workspace(bytes); };
  if (!queue.thenUnlessDeclined([&] { return dnn().run(queue.context(), queue.device().stream(), work, workspace); }))
    return false;
  queue.log("convolution by the vendor's library", size, "outputs", op.depth(), "deep");
  aligned.copyBack(queue);
  return true;
}

// A copy with zeros after the channels of each pixel.
template <typename T>
struct WidenChannels {
  static constexpr int kChannels = 4;

  EIGEN_GPU_DEVICE void operator()(Index pixel) const {
    Pack<T, kChannels> values;
    forEachConstant<kChannels>([&](int k) { values[k] = k < channels ? from[pixel * channels + k] : T(0); });
    storeAlignedPacket(to + pixel * kChannels, values);
  }

  const T* from;
  T* to;
  Index channels;
};

// The library's kernels for tensor cores need more channels than an image has, and it is slow to add them itself.
template <typename T>
bool tryLibraryConvolutionOfFewChannels(Conv2dOp<T, true> op, const T* input, const T* weights, T* output,
                                        Queue& queue) {
  const Index channels = op.input[3];
  if (channels >= WidenChannels<T>::kChannels || op.groups != 1) return false;
  op.input[3] = op.filters[3] = WidenChannels<T>::kChannels;
  if (!suitsLibrary(op)) return false;
  const auto widened = [&](const T* from, const Shape<4>& shape) {
    T* to = queue.temporary<T>(countElements(shape));
    queueForEachIndex(queue, "convolution, add channels of zeros", WidenChannels<T>{from, to, channels},
                      countElements(shape) / shape[3]);
    return to;
  };
  input = widened(input, op.input), weights = widened(weights, op.filters);
  return tryLibraryConvolution(op, input, weights, output, queue);
}

template <typename T, typename X, typename W, bool RowMajorOrder>
void queueOperation(const Conv2dOp<T, RowMajorOrder>& op, T* output, Index size, Queue& queue, const X& x, const W& w) {
  const Index elements = countElements(op.input);
  if (elements == 0) return queueFill(queue, T(0), output, size);
  const Index count = op.filters[0], in_group = count / op.groups, depth = op.depth();
  const T* weights = inMemory(queue, lower(w, queue), count * depth);
  const StridedAxes<4> axes{op.input, stridesOf(op.input, RowMajorOrder)};
  InStrides<T, 4> input{nullptr, axes.strides};
  if constexpr (RowMajorOrder && kIsRealBlasType<T>) {
    if (suitsLibrary(op)) {
      input.data = inMemory(queue, lower(x, queue), elements);
      if constexpr (kIsNarrowFloat<T>) {
        if (tryLibraryConvolutionOfFewChannels(op, input.data, weights, output, queue)) return;
      }
      if (tryLibraryConvolution(op, input.data, weights, output, queue)) return;
    }
  }
  if (input.data == nullptr) input = inStrides(queue, x, elements, axes, true);

  const ImagePatches<T> patches = op.patchesOf(input.data, input.strides);
  if constexpr (RowMajorOrder) {
    const Factor<T> filters{weights, in_group, depth, 1, in_group * depth};
    queueBatchedProduct<Accumulated<T>>(queue, filters, patches, {depth, op.groups, true}, output);
  } else {
    const Factor<T> filters{weights, in_group, 1, count, in_group};
    queueBatchedProduct<Accumulated<T>>(queue, patches, filters, {depth, op.groups}, output);
  }
}

}  // namespace Eigen::internal::gpu
