// An ordered map with a key of a few words. All of them are one kind of std::map, because nvcc instantiates each kind
// three times in every file, at a quarter of a second.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <type_traits>

#include "Config.h"

namespace Eigen::internal::gpu {

struct TableKey {
  static constexpr int kWords = 9;

  // Integers and pointers, of which the first counts most.
  template <typename... Parts>
  TableKey(Parts... parts) : words{wordOf(parts)...} {}

  template <typename T, std::size_t N>
  TableKey(const std::array<T, N>& numbers) {
    static_assert(std::is_integral_v<T> && sizeof numbers <= sizeof words);
    std::memcpy(words, numbers.data(), sizeof numbers);
  }

  // Whether the first `count` words are the same.
  bool startsLike(const TableKey& other, int count) const { return firstDifference(other) >= count; }

  bool operator<(const TableKey& other) const {
    const int n = firstDifference(other);
    return n < kWords && words[n] < other.words[n];
  }

  std::uint64_t words[kWords]{};

 private:
  static std::uint64_t wordOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
  static std::uint64_t wordOf(std::uint64_t number) { return number; }

  int firstDifference(const TableKey& other) const {
    int n = 0;
    while (n < kWords && words[n] == other.words[n]) ++n;
    return n;
  }
};

// For HIP and C++20, clang 15 crashes if it first asks this inside the map's functions.
static_assert(!std::is_copy_assignable_v<std::map<TableKey, void*>::value_type> &&
              !std::is_move_assignable_v<std::map<TableKey, void*>::value_type>);

class UntypedTable {
 public:
  UntypedTable(const UntypedTable&) = delete;
  UntypedTable& operator=(const UntypedTable&) = delete;

  std::size_t size() const { return entries_.size(); }

 protected:
  using Position = std::map<TableKey, void*>::const_iterator;

  UntypedTable() = default;
  ~UntypedTable() = default;

  EIGEN_GPU_SHARED Position lowerBound(const TableKey& key) const { return entries_.lower_bound(key); }

  EIGEN_GPU_SHARED void* valueAt(const TableKey& key) const {
    const auto found = lowerBound(key);
    return found == entries_.end() || key < found->first ? nullptr : found->second;
  }

  EIGEN_GPU_SHARED void* valueAt(const TableKey& key, void* (*make)()) {
    void*& value = entries_[key];
    if (value == nullptr) value = make();
    return value;
  }

  EIGEN_GPU_SHARED Position eraseAt(Position position) { return entries_.erase(position); }

  std::map<TableKey, void*> entries_;
};

// A value stays where it is until it is erased.
template <typename Value>
class Table : public UntypedTable {
 public:
  struct Iterator {
    const TableKey& key() const { return position->first; }
    Value& operator*() const { return *static_cast<Value*>(position->second); }
    Value* operator->() const { return &**this; }
    void operator++() { ++position; }
    bool operator==(const Iterator& other) const { return position == other.position; }
    bool operator!=(const Iterator& other) const { return position != other.position; }

    Position position;
  };

  Table() = default;
  ~Table() { clear(); }

  // Null if there is none.
  Value* find(const TableKey& key) const { return static_cast<Value*>(valueAt(key)); }

  Value& operator[](const TableKey& key) {
    return *static_cast<Value*>(valueAt(key, []() -> void* { return new Value(); }));
  }

  Iterator begin() const { return {entries_.begin()}; }
  Iterator end() const { return {entries_.end()}; }

  // The first whose key is not less.
  Iterator from(const TableKey& key) const { return {lowerBound(key)}; }

  // Returns the next.
  Iterator erase(Iterator entry) {
    delete &*entry;
    return {eraseAt(entry.position)};
  }

  void clear() {
    while (size() != 0) erase(begin());
  }
};

}  // namespace Eigen::internal::gpu
