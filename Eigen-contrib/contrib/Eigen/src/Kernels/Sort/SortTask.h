// What every sorting kernel is told: the lines, their order, and where the results go.
#pragma once

#include "../../Expr/Loader.h"
#include "../../Primitives/Block/MergeSort.h"
#include "../../Primitives/Index/Lines.h"
#include "../../Primitives/Math/KeyOrder.h"
#include "../DeviceLimits.h"

namespace Eigen::internal::gpu {

// Positions within a line, as integers of 32 or 64 bits. Their width is a value, so that one kernel serves both.
struct PositionArray {
  template <typename Integer>
  static PositionArray of(Integer* data, Index stride = 1) {
    return {data, stride, sizeof(Integer) == sizeof(std::uint32_t)};
  }

  EIGEN_GPU_DEVICE Index operator[](Index i) const {
    return narrow ? Index{static_cast<const std::uint32_t*>(data)[i * stride]}
                  : static_cast<const Index*>(data)[i * stride];
  }

  // The low or the high half of position i.
  EIGEN_GPU_DEVICE std::uint32_t& half(Index i, int which) const {
    return static_cast<std::uint32_t*>(data)[i * wordStride() + which];
  }
  EIGEN_GPU_DEVICE Index wordStride() const { return narrow ? stride : 2 * stride; }

  EIGEN_GPU_DEVICE void set(Index i, Index position) const {
    if (narrow) {
      static_cast<std::uint32_t*>(data)[i * stride] = static_cast<std::uint32_t>(position);
    } else {
      static_cast<Index*>(data)[i * stride] = position;
    }
  }

  void* data = nullptr;
  Index stride = 1;
  bool narrow = false;
};

// Takes the first `lines.length` elements of each sorted line. Either array may be null.
template <typename Bits>
struct SortOutput {
  Lines lines;
  Bits* values = nullptr;
  PositionArray positions{};
  Index value_stride = 1;
};

template <typename Bits>
struct SortTask {
  using Key = std::conditional_t<sizeof(Bits) <= sizeof(std::uint32_t), std::uint32_t, Bits>;
  using Tile = SortTile<Key, kBlockThreads>;

  // The lowest bit of its place keeps the sign of a zero, which the key has lost.
  EIGEN_GPU_DEVICE SortItem<Key> itemOf(Bits bits, int i) const {
    return {order.keyOf(bits), static_cast<std::uint32_t>(i) << 1 | (order.isNegativeZero(bits) ? 1U : 0U)};
  }

  // Those of U packets of a contiguous line, `step` apart from its element `first` on. Past its `length` they come
  // last.
  template <int N, int U, typename Input>
  EIGEN_GPU_DEVICE Pack<SortItem<Key>, U * N> readItems(const Input& input, Index start, int first, int step,
                                                        int length) const {
    Pack<SortItem<Key>, U * N> items;
    forEachConstant<U * N>([&](int i) { items[i] = SortItem<Key>::last(); });
    if (first >= length) return items;
    const auto fetched = input.template fetch<N>(packetsWithin<U>(start + first, step, length - first));
    forEachConstant<U * N>([&](int i) {
      const int element = first + i / N * step + i % N;
      if (element < length) items[i] = itemOf(input.get(fetched, i / N, i % N), element);
    });
    return items;
  }

  // Writes element `at` of the output, which was element i of a line.
  EIGEN_GPU_DEVICE void put(Index at, Bits bits, Index line, Index i) const {
    if (output.values != nullptr) output.values[at * output.value_stride] = bits;
    if (output.positions.data != nullptr) {
      output.positions.set(at, origins.data != nullptr ? origins[line * lines.length + i] : i);
    }
  }

  // For an item whose place counts from element `begin`.
  EIGEN_GPU_DEVICE void put(Index at, const SortItem<Key>& item, Index line, Index begin) const {
    put(at, (item.place & 1) != 0 ? order.sign : order.bitsOf(static_cast<Bits>(item.key)), line,
        begin + (item.place >> 1));
  }

  Lines lines;
  KeyOrder<Bits> order;
  SortOutput<Bits> output;
  PositionArray origins{};          // where an earlier kernel found each element, if there was one
  int key_bits = 8 * sizeof(Bits);  // any higher ones are zero
};

}  // namespace Eigen::internal::gpu
