// conv2d: its shape, the patches of its input, and its work on the CPU devices.
#pragma once

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"

namespace Eigen::internal::gpu {

// The input as a matrix for each group, with a row for each position of the filter and a column for each of its taps.
// Both are numbered in storage order. It is a factor of a product (Kernels/Product/Factor.h), and is never stored.
template <typename T>
struct ImagePatches {
  using Scalar = T;

  struct Axis {
    Index length, stride;  // of the input
    Index step, padding, dilation;
  };

  EIGEN_GPU_HOST_DEVICE bool liesAlongDepth() const { return row_major; }

  EIGEN_GPU_HOST_DEVICE T at(Index group, Index position, Index tap) const {
    const Pack<Index, 3> npq = coordinates(position, positions), rsc = coordinates(tap, taps);
    const Index y = npq[1] * down.step + rsc[0] * down.dilation - down.padding;
    const Index x = npq[2] * across.step + rsc[1] * across.dilation - across.padding;
    if (y < 0 || y >= down.length || x < 0 || x >= across.length) return T(0);
    return data[npq[0] * image_stride + y * down.stride + x * across.stride +
                (group * channels + rsc[2]) * channel_stride];
  }

  // `faster` has the lengths of the two faster axes, the fastest first.
  EIGEN_GPU_HOST_DEVICE Pack<Index, 3> coordinates(Index index, const Pack<FastDivisor, 2>& faster) const {
    const FastDivisor::Result low = faster[0].divide(index), high = faster[1].divide(low.quotient);
    return {{row_major ? high.quotient : low.remainder, high.remainder, row_major ? low.remainder : high.quotient}};
  }

  const T* data;
  Index extent;
  Pack<FastDivisor, 2> positions, taps;
  Axis down, across;
  Index image_stride, channel_stride;
  Index channels;  // of a group
  bool row_major;
};

template <typename T, bool RowMajorOrder>
struct Conv2dOp {
  using Scalar = T;
  static constexpr int kRank = 4;

  Shape<4> measure(ShapeCheck& check, bool /*row_major*/, const Shape<4>& x, const Shape<4>& w) {
    input = x, filters = w;
    const auto within = [](const Shape<2>& pair, Index low) {
      return smaller(pair[0], pair[1]) >= low && larger(pair[0], pair[1]) <= kLargestNarrowIndex;
    };
    check.require(within(stride, 1), "conv2d takes a positive stride, not ", stride);
    check.require(within(dilation, 1), "conv2d takes a positive dilation, not ", dilation);
    check.require(within(padding, 0), "conv2d takes a padding that is not negative, not ", padding);
    check.require(within({w[1], w[2]}, 1), "conv2d has filters of shape ", w, ", with no height or width");
    if (!check.require(groups > 0, "conv2d needs at least one group, not ", groups)) return {};
    check.require(x[3] % groups == 0 && w[0] % groups == 0, "conv2d cannot divide the ", x[3], " channels of ", x,
                  " and the ", w[0], " filters of ", w, " into ", groups, " groups");
    check.require(w[3] == x[3] / groups, "conv2d has filters of shape ", w, " for an input of shape ", x,
                  ", but each group has ", x[3] / groups, " channels");
    result = {x[0], 0, 0, w[0]};
    for (int i = 0; i < 2 && check.ok(); ++i) {
      const Index room = x[i + 1] + 2 * padding[i] - (w[i + 1] - 1) * dilation[i] - 1;
      check.require(room >= 0, "conv2d has filters of shape ", w, " and dilation ", dilation,
                    ", which do not fit an input of shape ", x, " and padding ", padding);
      result[i + 1] = room / stride[i] + 1;
    }
    return result;
  }

  auto fields() const { return referencesTo(stride, padding, dilation, groups, input, filters); }

  Index depth() const { return filters[1] * filters[2] * filters[3]; }

  ImagePatches<T> patchesOf(const T* data, const Shape<4>& strides) const {
    const auto faster = [&](Index first, Index middle, Index last) {
      return Pack<FastDivisor, 2>{{FastDivisor(RowMajorOrder ? last : first), FastDivisor(middle)}};
    };
    return {data,
            result[0] * result[1] * result[2],
            faster(result[0], result[1], result[2]),
            faster(filters[1], filters[2], filters[3]),
            {input[1], strides[1], stride[0], padding[0], dilation[0]},
            {input[2], strides[2], stride[1], padding[1], dilation[1]},
            strides[0],
            strides[3],
            filters[3],
            RowMajorOrder};
  }

  template <typename X, typename W>
  void onCpu(T* output, Index /*size*/, const X& x, const W& w) const {
    using Sum = Accumulated<T>;
    const auto values = coefficientsOf<T>(x);
    const auto weights = coefficientsOf<Sum>(w);
    const ImagePatches<T> patches = patchesOf(values.get(), stridesOf(input, RowMajorOrder));
    const auto patch = hostArray<Sum>(depth());
    const Index count = filters[0], in_group = count / groups;
    for (Index position = 0; position < patches.extent; ++position) {
      for (Index k = 0; k < count; ++k) {
        for (Index tap = 0; k % in_group == 0 && tap < depth(); ++tap) {
          // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
          patch[tap] = static_cast<Sum>(patches.at(k / in_group, position, tap));
        }
        Sum sum(0);
        for (Index tap = 0; tap < depth(); ++tap)
          sum += patch[tap] * weights[RowMajorOrder ? k * depth() + tap : tap * count + k];
        output[RowMajorOrder ? position * count + k : k * patches.extent + position] = narrowed<T>(sum);
      }
    }
  }

  Shape<2> stride, padding, dilation;
  Index groups;
  Shape<4> input{}, filters{}, result{};
};

}  // namespace Eigen::internal::gpu
