// The tensors in a tree, and how an assignment reaches each.
#pragma once

#include <complex>
#include <vector>

#include "../Expr/Stores.h"
#include "../Expr/ViewLoader.h"
#include "../Kernels/FindNonFinite.h"
#include "Shape.h"

namespace Eigen::internal::gpu {

// One view between a tensor and the root of its side of the assignment. Equal chains visit elements in the same order.
struct ViewChain {
  const ViewChain* outer;
  const Index* numbers;  // all that defines the view
  std::size_t count;
};

// From the tensor out. Each view has its length, and then its numbers. One without any hides those around it.
EIGEN_GPU_SHARED inline std::vector<Index> flatten(const ViewChain* view) {
  std::vector<Index> numbers;
  for (; view != nullptr; view = view->outer) {
    numbers.push_back(static_cast<Index>(view->count));
    numbers.insert(numbers.end(), view->numbers, view->numbers + view->count);
  }
  return numbers;
}

// How the assignment reaches a tensor.
struct Access {
  enum Kind {
    Written,
    InStep,     // read through `views` alone, by the thread that writes the same index
    Scattered,  // read at any index
    Earlier     // read by a kernel that ends before the last one starts
  };
  Kind kind;
  const ViewChain* views = nullptr;

  // Beneath a node that reads its operands in this way, and has no map.
  Access beneath(Reads how) const {
    static constexpr ViewChain kUnlikeAnyOther{nullptr, nullptr, 0};
    if (how == Reads::InStep) return *this;
    return how == Reads::Earlier ? Access{Earlier} : Access{kind == InStep ? Scattered : kind, &kUnlikeAnyOther};
  }
};

// A tensor in memory.
struct Operand {
  const void* data;
  std::size_t element_bytes;
  std::size_t alignment;
  Index size;
  MessagePart shape;
  bool row_major = false;
  FloatFormat format{};

  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(data); }
  std::size_t bytes() const { return static_cast<std::size_t>(size) * element_bytes; }
  bool overlaps(const Operand& other) const {
    return begin() < other.begin() + other.bytes() && other.begin() < begin() + bytes();
  }
};

// The leaf for a tensor. It keeps the shape for reports.
template <typename T, int Rank>
struct TensorNode : DenseLoader<T> {
  Shape<Rank> shape;
  bool row_major = false;
};

template <typename T>
constexpr FloatFormat floatFormatOf() {
  if constexpr (std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>) {
    return {sizeof(T) / 2, floatFormatOf<typename T::value_type>().exponent_bits, 2};
  } else {
    constexpr bool kLikeFloat = std::is_same_v<T, float> || std::is_same_v<T, bfloat16>;
    constexpr int kExponentBits = kLikeFloat                                                 ? 8
                                  : std::is_same_v<T, double>                                ? 11
                                  : std::is_same_v<T, half> || std::is_same_v<T, VendorHalf> ? 5
                                                                                             : 0;
    return {kExponentBits != 0 ? sizeof(T) : 0, kExponentBits, 1};
  }
}

// Stands for the tensors of an expression that does not show them.
struct UnseenTensors {
  char unlike_any_other;
};

template <typename T, int Rank, typename Visitor>
void visitTensors(const TensorNode<T, Rank>& leaf, const Access& access, Visitor& visitor) {
  visitor.visit({leaf.data, sizeof(T), alignof(T), leaf.size, leaf.shape, leaf.row_major, floatFormatOf<T>()}, access);
}

// Calls `visitor.visit(operand, access)` from left to right.
template <typename Node, typename Visitor>
void visitTensors([[maybe_unused]] const Node& node, [[maybe_unused]] const Access& access,
                  [[maybe_unused]] Visitor& visitor) {
  if constexpr (std::is_same_v<Node, UnseenTensors>) {
    visitor.assumeRace();
  } else if constexpr (readsOperands<Node>(Reads::ThroughMap)) {
    std::array<Index, 1 + 2 * std::extent_v<decltype(node.map.axes)>> numbers{node.map.origin};
    std::size_t count = 1;
    for (int i = 0; i < node.map.count; ++i) {
      numbers[count++] = node.map.axes[i].extent.divisor();
      numbers[count++] = node.map.axes[i].stride;
    }
    const ViewChain chain{access.views, numbers.data(), count};
    visitTensors(node.operand, {access.kind, &chain}, visitor);
  } else if constexpr (kHasOperands<Node>) {
    const Access beneath = access.beneath(Node::kReads);
    forEachItem(node.operands(), [&](const auto& operand) { visitTensors(operand, beneath, visitor); });
  }
}

}  // namespace Eigen::internal::gpu
