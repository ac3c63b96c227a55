// Finds a few axes over which every index of an expression is affine. A thread then works out its coordinates once, and
// each view, however deep, costs a dot product with its strides.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "../../Primitives/Index/IndexMap.h"
#include "../Loader.h"

namespace Eigen::internal::gpu {

constexpr int kAffineAxes = 4;

// A flat index as a function of the coordinates, which are fastest first. It holds within a box, which a pad narrows.
struct AffineIndex {
  using PerAxis = std::array<Index, kAffineAxes>;

  // The least and the greatest in the box.
  std::pair<Index, Index> range() const {
    Index least = origin, most = origin;
    for (int axis = 0; axis < kAffineAxes; ++axis)
      (strides[axis] < 0 ? least : most) += strides[axis] * (extents[axis] - 1);
    return {least, most};
  }

  void addMultiple(const AffineIndex& other, Index factor) {
    origin += other.origin * factor;
    for (int axis = 0; axis < kAffineAxes; ++axis) strides[axis] += other.strides[axis] * factor;
  }

  Index origin;  // at the box's first corner
  PerAxis strides, corner, extents;
};

// That of the result itself, which no view has changed.
struct OwnIndex : AffineIndex {};

// It starts as one axis. Where a view needs an axis to be two, that is split.
class CommonShape {
 public:
  // For threads that take `packet` elements of a row. There are fewer than 2^31 elements.
  CommonShape(int packet, Index size) : extents_{size, 1, 1, 1}, packet_(packet) {}
  // The same for rows, which by default must stay whole.
  CommonShape(int packet, Index length, Index rows, int first_to_split = 1)
      : extents_{length, rows, 1, 1}, packet_(packet), first_to_split_(first_to_split) {}

  // Calls `rewrite(index)` again after each split, and returns its last result. That is of use only if the shape
  // fits().
  template <typename Rewrite>
  auto settle(const Rewrite& rewrite) {
    for (;;) {
      auto rewritten = rewrite(restart());
      if (state_ != Split) return rewritten;
    }
  }

  bool fits() const { return state_ == Fits; }
  void refuse() { state_ = fits() ? Refused : state_; }
  Index extent(int axis) const { return extents_[axis]; }

  // Whether a row that may have been split is the fastest axis, or the two fastest.
  bool spansAtMostTwo(Index length) const { return extents_[0] == length || extents_[0] * extents_[1] == length; }

  // Whether the rows of all that was seen are whole packets, or one repeated element. The order of a sum may follow
  // from this, since it depends on no address.
  bool hasPackets() const { return has_packets_; }
  void ruleOutPackets() { has_packets_ = false; }

  // Whether those packets are aligned too.
  bool hasAlignedPackets() const { return has_packets_ && is_aligned_; }

  // Whether all that was seen has a stride of 1 along the rows.
  bool hasContiguousRows() const { return is_contiguous_; }

  // Whether one array was seen twice running, with different origins.
  bool rereadsArray() const { return rereads_; }

  // Notes an array that is read or written at `index`, and at any multiple of `step` from there.
  EIGEN_GPU_SHARED void noteArray(const void* data, std::size_t element_bytes, const AffineIndex& index,
                                  Index step = 0) {
    rereads_ |= data == latest_data_ && index.origin != latest_origin_;
    latest_data_ = data, latest_origin_ = index.origin;
    is_contiguous_ &= index.strides[0] == 1;
    if (index.strides[0] == 0) return;
    const Index unit = smaller<Index>(packet_, packetLengthFor(element_bytes));
    Index offsets = index.origin | step;
    for (int axis = 1; axis < kAffineAxes; ++axis) offsets |= index.strides[axis];
    has_packets_ &= index.strides[0] == 1 && (offsets & (unit - 1)) == 0;
    is_aligned_ &= reinterpret_cast<std::uintptr_t>(data) % (static_cast<std::size_t>(unit) * element_bytes) == 0;
  }

  // The index beneath a map with these axes, of which there is at least one.
  EIGEN_GPU_SHARED AffineIndex through(const MapAxis* axes, int count, Index origin, AffineIndex index) {
    AffineIndex mapped{origin, {}, index.corner, index.extents};
    for (int n = 0; n + 1 < count && fits(); ++n)
      mapped.addMultiple(takeRemainder(index, axes[n].extent), axes[n].stride);
    if (fits()) mapped.addMultiple(index, axes[count - 1].stride);
    return mapped;
  }

  template <int Capacity>
  AffineIndex through(const IndexMap<Capacity>& map, const AffineIndex& index) {
    return through(map.axes, larger(map.count, 1), map.origin, index);
  }

  // The index beneath one rule of a MarginMap, in the box that avoids its margins.
  EIGEN_GPU_SHARED AffineIndex within(const FastDivisor& period, Index before, Index kept, Index stride,
                                      AffineIndex index) {
    if (!fits()) return index;
    AffineIndex along = takeRemainder(index, period);
    along.origin -= before;
    const auto axis = std::max_element(along.strides.begin(), along.strides.end()) - along.strides.begin();
    Index begin = 0, end = along.extents[axis];
    if (const auto [first, last] = along.range(); first < 0 || last >= kept) {
      const Index step = along.strides[axis], most = last - step * (end - 1);  // in the first slab along that axis
      if (step > 0) {
        begin = divideUp(larger<Index>(-first, 0), step);
        end = smaller(divideUp(larger<Index>(kept - most, 0), step), end);
      }
      const bool is_box = step > 0 && begin < end && (begin == 0 || most + (begin - 1) * step < 0) &&
                          (end == along.extents[axis] || first + end * step >= kept);
      if (!is_box) refuse();
    }
    if (!fits()) return index;
    along.addMultiple(index, stride);
    along.origin += begin * along.strides[axis];
    along.corner[axis] += begin;
    along.extents[axis] = end - begin;
    has_packets_ &= ((along.corner[0] | along.extents[0]) & (packet_ - 1)) == 0;
    return along;
  }

  // Refuses an index whose distances from its origin do not fit an int.
  EIGEN_GPU_SHARED void requireNarrow(const AffineIndex& index) {
    Index reach = 0;
    for (int axis = 0; axis < kAffineAxes && fits(); ++axis) {
      if (std::abs(index.strides[axis]) > kLargestNarrowIndex) return refuse();
      reach += std::abs(index.strides[axis]) * (extents_[axis] - 1);
      if (reach > kLargestNarrowIndex) refuse();
    }
  }

 private:
  enum State { Fits, Split, Refused };

  EIGEN_GPU_SHARED OwnIndex restart() {
    state_ = Fits, has_packets_ = extents_[0] % packet_ == 0, is_aligned_ = is_contiguous_ = true;
    latest_data_ = nullptr, rereads_ = false;
    OwnIndex index{{0, {}, {}, extents_}};
    for (Index axis = 0, stride = 1; axis < kAffineAxes; stride *= extents_[axis++])
      index.strides[axis] = extents_[axis] > 1 ? stride : 0;
    return index;
  }

  // Leaves the quotient in `index`. Both are affine unless a step carries from one into the other.
  AffineIndex takeRemainder(AffineIndex& index, const FastDivisor& radix) {
    AffineIndex remainder = index;
    const auto divide = [&](Index& number) {
      const FastDivisor::Result parts = radix.divide(std::abs(number));
      const Index sign = number < 0 ? -1 : 1;
      number = sign * parts.quotient;
      return sign * parts.remainder;
    };
    remainder.origin = divide(index.origin);
    for (int axis = 0; axis < kAffineAxes; ++axis) remainder.strides[axis] = divide(index.strides[axis]);
    if (const auto [least, most] = remainder.range(); least < 0 || most >= radix.divisor())
      splitAt(remainder, radix.divisor());
    return remainder;
  }

  // Splits an axis that goes round the radix a whole number of times.
  void splitAt(const AffineIndex& remainder, Index radix) {
    for (int axis = first_to_split_; axis < kAffineAxes && extents_.back() == 1; ++axis) {
      const Index step = std::abs(remainder.strides[axis]);
      if (step == 0 || radix % step != 0 || radix / step >= extents_[axis] || extents_[axis] % (radix / step) != 0)
        continue;
      std::copy_backward(extents_.begin() + axis, extents_.end() - 1, extents_.end());
      extents_[axis + 1] /= extents_[axis] = radix / step;
      state_ = Split;
      return;
    }
    refuse();
  }

  AffineIndex::PerAxis extents_;
  int packet_;
  int first_to_split_ = 0;
  State state_ = Fits;
  bool has_packets_ = false, is_aligned_ = false, is_contiguous_ = false, rereads_ = false;
  const void* latest_data_ = nullptr;
  Index latest_origin_ = 0;
};

}  // namespace Eigen::internal::gpu
