// The bytes that one destination of an assignment writes, to tell whether two of them meet.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../Primitives/Pack.h"
#include "../Runtime/AnyOf.h"

namespace Eigen::internal::gpu {

class Footprint {
 public:
  // `views` starts at the tensor. Each has its length, and then its origin, and an extent and a stride for each axis.
  // One without numbers ends them.
  EIGEN_GPU_COLD Footprint(const void* data, std::size_t element_bytes, Index size, const std::vector<Index>& views)
      : begin_(reinterpret_cast<std::intptr_t>(data)), element_bytes_(static_cast<Index>(element_bytes)) {
    for (std::size_t at = 0; at < views.size() && views[at] != 0; at += 1 + views[at]) {
      Strided& view = views_.emplace_back(Strided{views[at + 1], {}});
      for (Index i = 2; i < views[at]; i += 2) view.axes.push_back({views[at + i], views[at + i + 1]});
    }
    if (views_.empty()) views_.push_back({0, {{size, 1}}});
  }

  // Slices, chips and strides of one tensor are told apart by their bounds. Only what is left has its elements listed.
  EIGEN_GPU_COLD bool meets(const Footprint& other) const {
    const Span own = spanModulo(0), others = other.spanModulo(0);
    const Span common{std::max(own.begin, others.begin), std::min(own.end, others.end)};
    if (common.begin >= common.end || interleaves(other) || other.interleaves(*this)) return false;

    const Index unit = std::gcd(std::gcd(element_bytes_, other.element_bytes_), begin_ - other.begin_);
    std::vector<bool> written(static_cast<std::size_t>((common.end - common.begin) / unit));
    anyUnit(common, unit, [&](std::size_t i) { return written[i] = true, false; });
    return other.anyUnit(common, unit, [&](std::size_t i) -> bool { return written[i]; });
  }

 private:
  struct Axis {
    Index extent, stride;
  };
  struct Span {
    Index begin, end;
  };
  struct Strided {
    Index size() const {
      Index count = 1;
      for (const Axis& axis : axes) count *= axis.extent;
      return count;
    }
    Index offsetOf(Index i) const {
      Index offset = origin;
      for (const Axis& axis : axes) offset += i % axis.extent * axis.stride, i /= axis.extent;
      return offset;
    }

    Index origin;
    std::vector<Axis> axes;
  };

  // Bounds on the addresses, apart from multiples of `period`, or with 0 on the addresses themselves.
  EIGEN_GPU_SHARED Span spanModulo(Index period) const {
    const Index first = begin_ + views_.front().origin * element_bytes_;
    Span span{first, first + element_bytes_};
    for (const Axis& axis : views_.front().axes) {
      const Index step = axis.stride * element_bytes_;
      if (period == 0 || step % period != 0) (step < 0 ? span.begin : span.end) += (axis.extent - 1) * step;
    }
    return span;
  }

  // Whether the two keep to different parts of each step along one of this one's axes.
  bool interleaves(const Footprint& other) const {
    return anyOf(views_.front().axes, [&](const Axis& axis) {
      const Index period = larger(axis.stride, -axis.stride) * element_bytes_;
      const Span own = spanModulo(period), others = other.spanModulo(period);
      const Index ahead = ((others.begin - own.begin) % period + period) % period;
      return ahead >= own.end - own.begin && ahead + (others.end - others.begin) <= period;
    });
  }

  template <typename Test>
  bool anyUnit(const Span& within, Index unit, const Test& test) const {
    for (Index i = 0, count = views_.back().size(); i < count; ++i) {
      Index offset = i;
      for (auto view = views_.rbegin(); view != views_.rend(); ++view) offset = view->offsetOf(offset);
      const Index first = begin_ + offset * element_bytes_;
      for (Index at = std::max(first, within.begin); at < std::min(first + element_bytes_, within.end); at += unit) {
        if (test(static_cast<std::size_t>((at - within.begin) / unit))) return true;
      }
    }
    return false;
  }

  Index begin_;
  Index element_bytes_;
  std::vector<Strided> views_;
};

}  // namespace Eigen::internal::gpu
