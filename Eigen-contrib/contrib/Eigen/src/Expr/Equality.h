// Tells whether two loaders give the same values, so that a subexpression that is used twice is computed once. It errs
// only towards "no".
#pragma once

#include <any>
#include <cstring>
#include <vector>

#include "MapLoader.h"
#include "ViewLoader.h"

namespace Eigen::internal::gpu {

// For functors and reducers. One with padding should specialise this, or equal ones may seem to differ.
template <typename T>
struct SameState {
  static bool in(const T& a, const T& b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are enough
    return std::is_empty_v<T> ||
           std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof(T)) == 0;
  }
};

template <typename T>
bool sameState(const T& a, const T& b) {
  return SameState<T>::in(a, b);
}

template <int Capacity>
bool sameMap(const IndexMap<Capacity>& a, const IndexMap<Capacity>& b) {
  bool same = a.origin == b.origin && a.count == b.count;
  for (int i = 0; i < a.count && same; ++i) {
    same = a.axes[i].stride == b.axes[i].stride && a.axes[i].extent.divisor() == b.axes[i].extent.divisor();
  }
  return same;
}

template <typename Loader>
bool sameValues(const Loader& /*a*/, const Loader& /*b*/) {
  return std::is_same_v<Loader, IndexLoader>;
}

// Null stands for a temporary that was not allocated.
template <typename T>
bool sameValues(const DenseLoader<T>& a, const DenseLoader<T>& b) {
  return a.data != nullptr && a.data == b.data && a.size == b.size;
}

template <typename Result, typename Functor, typename Operand>
bool sameValues(const UnaryLoader<Result, Functor, Operand>& a, const UnaryLoader<Result, Functor, Operand>& b) {
  return sameState(a.functor, b.functor) && sameValues(a.operand, b.operand);
}

template <typename Left, typename Right>
bool sameValues(const Operands<Left, Right>& a, const Operands<Left, Right>& b) {
  return sameValues(a.left, b.left) && sameValues(a.right, b.right);
}

template <typename Result, typename Functor, typename Left, typename Right>
bool sameValues(const BinaryLoader<Result, Functor, Left, Right>& a,
                const BinaryLoader<Result, Functor, Left, Right>& b) {
  return sameState(a.functor, b.functor) && sameValues(a.left, b.left) && sameValues(a.right, b.right);
}

template <typename Result, typename Functor, typename A, typename B, typename C>
bool sameValues(const TernaryLoader<Result, Functor, A, B, C>& a, const TernaryLoader<Result, Functor, A, B, C>& b) {
  return sameState(a.functor, b.functor) && sameValues(a.left, b.left) && sameValues(a.right, b.right);
}

template <typename Result, typename If, typename Then, typename Else>
bool sameValues(const SelectLoader<Result, If, Then, Else>& a, const SelectLoader<Result, If, Then, Else>& b) {
  return sameValues(a.left, b.left) && sameValues(a.right, b.right);
}

template <typename Operand, int Capacity>
bool sameValues(const ViewLoader<Operand, Capacity>& a, const ViewLoader<Operand, Capacity>& b) {
  return a.size == b.size && sameMap(a.map, b.map) && sameValues(a.operand, b.operand);
}

// Not every loader knows its own size.
template <typename Loader>
struct Sized {
  Loader loader;
  Index size;
};

template <typename Loader>
bool sameValues(const Sized<Loader>& a, const Sized<Loader>& b) {
  return a.size == b.size && sameValues(a.loader, b.loader);
}

// What has been worked out so far, by keys of any type that sameValues() takes.
class Memo {
 public:
  // Returns the value under an equal key, or else that of `make()`, which it then keeps.
  template <typename Key, typename Make>
  auto recall(const Key& key, const Make& make) {
    using Entry = std::pair<Key, decltype(make())>;
    for (const std::any& entry : entries_) {
      const Entry* known = std::any_cast<Entry>(&entry);
      if (known != nullptr && sameValues(known->first, key)) return known->second;
    }
    const auto value = make();
    entries_.emplace_back(Entry(key, value));
    return value;
  }

 private:
  std::vector<std::any> entries_;
};

}  // namespace Eigen::internal::gpu
