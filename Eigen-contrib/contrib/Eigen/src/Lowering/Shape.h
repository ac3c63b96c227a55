// Shapes on the host, and the first thing found wrong with an assignment.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "../Primitives/Index/IndexMap.h"
#include "../Primitives/Index/Lines.h"
#include "EigenFrontEnd.h"

namespace Eigen::internal::gpu {

// In the user's order of axes, whatever the layout.
template <int Rank>
using Shape = std::array<Index, static_cast<std::size_t>(Rank)>;

// Reads any of Eigen's lists: array, DSizes, Sizes, IndexList or DimensionList. An integer is a list of one.
template <int Count, typename List>
Shape<Count> toShape([[maybe_unused]] const List& list) {
  Shape<Count> shape{};
  if constexpr (std::is_integral_v<List>) {
    shape[0] = static_cast<Index>(list);
  } else if constexpr (Count > 0) {
    for (int i = 0; i < Count; ++i) shape[i] = static_cast<Index>(list[i]);
  }
  return shape;
}

template <typename IndexType, std::size_t Rank>
DSizes<IndexType, static_cast<int>(Rank)> toDimensions([[maybe_unused]] const std::array<Index, Rank>& shape) {
  DSizes<IndexType, static_cast<int>(Rank)> dimensions;
  if constexpr (Rank > 0) {
    for (std::size_t i = 0; i < Rank; ++i) dimensions[i] = static_cast<IndexType>(shape[i]);
  }
  return dimensions;
}

template <typename List>
constexpr int kLengthOf = static_cast<int>(std::conditional_t<std::is_integral_v<List>, std::integral_constant<int, 1>,
                                                              array_size<std::remove_const_t<List>>>::value);

// The axis that is the n-th fastest in memory.
template <typename Expr>
constexpr int nthFastestAxis(int n) {
  return kIsRowMajor<Expr> ? kRankOf<Expr> - 1 - n : n;
}

template <typename Expr>
Shape<kRankOf<Expr>> allAxesOf() {
  Shape<kRankOf<Expr>> axes{};
  for (int axis = 0; axis < kRankOf<Expr>; ++axis) axes[axis] = axis;
  return axes;
}

template <typename Expr, typename T, std::size_t Rank>
std::array<T, Rank> fastestFirst(std::array<T, Rank> by_axis) {
  if constexpr (kIsRowMajor<Expr>) std::reverse(by_axis.begin(), by_axis.end());
  return by_axis;
}

constexpr Index kMostElements = Index{1} << 56;  // leaves room for a size in bytes

inline bool isAddressable(Index distance) { return distance >= -kMostElements && distance <= kMostElements; }

// The number of elements, or -1 if an extent is negative or they are too many to address.
template <std::size_t Rank>
Index countElements(const std::array<Index, Rank>& shape) {
  Index nonzero = 1;
  bool empty = false;
  for (const Index extent : shape) {
    empty |= extent == 0;
    if (extent < 0 || __builtin_mul_overflow(nonzero, larger<Index>(extent, 1), &nonzero)) return -1;
  }
  return nonzero > kMostElements ? -1 : empty ? 0 : nonzero;
}

template <std::size_t Rank>
std::array<Index, Rank> stridesOf(const std::array<Index, Rank>& shape, bool row_major) {
  std::array<Index, Rank> strides{};
  Index stride = 1;
  for (int n = 0; n < static_cast<int>(Rank); ++n) {
    const int axis = row_major ? static_cast<int>(Rank) - 1 - n : n;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

template <typename Expr>
Shape<kRankOf<Expr>> stridesOf(const Shape<kRankOf<Expr>>& shape) {
  return stridesOf(shape, kIsRowMajor<Expr>);
}

// The map from a flat index over `shape` to an offset with these strides.
template <std::size_t Rank>
auto mapOver(const std::array<Index, Rank>& shape, const std::array<Index, Rank>& strides, bool row_major) {
  IndexMap<mapCapacity(Rank)> map;
  if (countElements(shape) <= 0) return map;
  for (int n = 0; n < static_cast<int>(Rank); ++n) {
    const int axis = row_major ? static_cast<int>(Rank) - 1 - n : n;
    map.append(shape[axis], strides[axis]);
  }
  return map;
}

template <std::size_t Rank>
Lines linesAlong(std::array<Index, Rank> shape, Index axis, bool row_major) {
  const Index length = std::exchange(shape[axis], 1);
  return {countElements(shape), length, FastDivisor(stridesOf(shape, row_major)[axis])};
}

// Whether `coarse` is `fine` with adjacent axes merged, and with any axes of length 1. They have as many elements.
template <std::size_t A, std::size_t B>
bool mergesAxesOf(const std::array<Index, A>& coarse, const std::array<Index, B>& fine) {
  auto next = fine.begin();
  return std::all_of(coarse.begin(), coarse.end(), [&](Index extent) {
    Index merged = 1;
    while (merged < extent && next != fine.end()) merged *= *next++;
    return merged == extent;
  });
}

// Eigen pairs elements by their place in memory. Across ranks that is meant; within one, it is a mistake.
template <std::size_t A, std::size_t B>
bool pairsElements(const std::array<Index, A>& a, const std::array<Index, B>& b) {
  if constexpr (A == B) {
    return a == b;
  } else {
    const Index size = countElements(a);
    return size == countElements(b) && (size <= 0 || mergesAxesOf(a, b) || mergesAxesOf(b, a));
  }
}

// One piece of a message: text, a number or a shape.
struct MessagePart {
  MessagePart(const char* words) : text(words) {}
  MessagePart(Index value) : number(value) {}
  template <std::size_t Rank>
  MessagePart(const std::array<Index, Rank>& shape) : extents(shape.data()), number(Rank), is_shape(true) {}

  EIGEN_GPU_COLD std::string toString() const {
    if (!is_shape) return text != nullptr ? text : std::to_string(number);
    std::string list;
    for (Index i = 0; i < number; ++i) list += (i == 0 ? "" : ", ") + std::to_string(extents[i]);
    return "(" + list + ")";
  }

  const char* text = nullptr;
  const Index* extents = nullptr;
  Index number = 0;
  bool is_shape = false;
};

// Keeps the first fault only: later ones tend to follow from it. A node does nothing with shapes once this has failed.
class ShapeCheck {
 public:
  // `device` is the one that the shapes are worked out for, where that is a GPU.
  explicit ShapeCheck(const GpuDevice* device = nullptr) : device_(device) {}

  const GpuDevice& device() const { return *device_; }
  bool ok() const { return cause_.empty() && !abandoned_; }
  const std::string& cause() const { return cause_; }

  // Fails without a cause, for an operand whose failure has had its report.
  void abandon() { abandoned_ = true; }

  template <typename... Parts>
  bool require(bool holds, const Parts&... message) {
    if (!holds && ok()) (append(message), ...);
    return ok();
  }

  template <std::size_t A, std::size_t B>
  bool requireSame(const std::array<Index, A>& a, const std::array<Index, B>& b, const char* what,
                   const char* advice = "") {
    return require(pairsElements(a, b), what, " differ in shape: ", a, " and ", b, advice);
  }

  template <std::size_t Rank>
  bool requireValid(const std::array<Index, Rank>& shape, const char* what) {
    return require(countElements(shape) >= 0, what, " has the shape ", shape, ", which is negative or too large");
  }

  // Marks each of `axes`, which must be different axes of `shape`.
  template <std::size_t Count, std::size_t Rank>
  std::array<bool, Rank> requireAxes(const std::array<Index, Count>& axes, const std::array<Index, Rank>& shape,
                                     const char* what) {
    std::array<bool, Rank> named{};
    for (const Index axis : axes) {
      if (!require(axis >= 0 && axis < static_cast<Index>(Rank), what, " names axis ", axis, ", but the shape is ",
                   shape) ||
          !require(!named[axis], what, " names axis ", axis, " twice in ", axes, ", for the shape ", shape)) {
        break;
      }
      named[axis] = true;
    }
    return named;
  }

  // For one axis, which counts from the end if it is negative, and is then set to the same axis from the start.
  template <std::size_t Rank>
  bool requireAxis(Index& axis, const std::array<Index, Rank>& shape, const char* what) {
    if (axis < 0 && axis >= -static_cast<Index>(Rank)) axis += static_cast<Index>(Rank);
    requireAxes(Shape<1>{axis}, shape, what);
    return ok();
  }

 private:
  EIGEN_GPU_COLD void append(const MessagePart& part) { cause_ += part.toString(); }

  const GpuDevice* device_;
  std::string cause_;
  bool abandoned_ = false;
};

// The shape of an expression of three operands: that of the first with its rank.
template <typename Expr, typename A, typename B, typename C>
Shape<kRankOf<Expr>> shapeOfThree(const Shape<kRankOf<A>>& a, const Shape<kRankOf<B>>& b, const Shape<kRankOf<C>>& c,
                                  const char* what, ShapeCheck& check) {
  static_assert(kLayoutsAgree<A, B> && kLayoutsAgree<A, C>,
                "The operands have different layouts; convert one with swap_layout().");
  if (!check.requireSame(a, b, what) || !check.requireSame(a, c, what)) return {};
  if constexpr (kRankOf<A> == kRankOf<Expr>) {
    return a;
  } else {
    return b;
  }
}

}  // namespace Eigen::internal::gpu
