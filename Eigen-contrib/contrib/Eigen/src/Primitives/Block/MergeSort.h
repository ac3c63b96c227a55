// Sorts in shared memory. Each thread sorts a few items in its registers, and then the threads merge runs of doubling
// length, each finding its share by a search along a diagonal (Merge Path).
#pragma once

#include "../../Runtime/Vendor/Intrinsics.h"
#include "../Pack.h"

namespace Eigen::internal::gpu {

// No two items of a line have the same place, which makes any sort of them stable.
template <typename Key>
struct alignas(8) SortItem {
  static EIGEN_GPU_DEVICE SortItem last() { return {~Key{0}, ~0U}; }

  EIGEN_GPU_DEVICE bool operator<(const SortItem& other) const {
    if constexpr (sizeof(Key) == sizeof place) {
      return (std::uint64_t{key} << 32 | place) < (std::uint64_t{other.key} << 32 | other.place);
    } else {
      return key < other.key || (key == other.key && place < other.place);
    }
  }

  Key key;
  std::uint32_t place;
};

// Puts the lesser first in each pair of items whose numbers differ in just the bits of `mask`.
template <typename Item, int Count>
EIGEN_GPU_DEVICE void orderPairs(Pack<Item, Count>& items, int mask) {
  forEachConstant<Count>([&](int i) {
    if ((i ^ mask) < i) return;
    const Item a = items[i], b = items[i ^ mask];
    const bool swaps = b < a;
    items[i] = swaps ? b : a;
    items[i ^ mask] = swaps ? a : b;
  });
}

// A bitonic network.
template <typename Item, int Count>
EIGEN_GPU_DEVICE void sortInRegisters(Pack<Item, Count>& items) {
  constexpr int kLevels = floorLog2(Count);
  forEachConstant<kLevels * kLevels>([&](int stage) {
    const int level = stage / kLevels, step = stage % kLevels;
    if (step <= level) orderPairs(items, step == 0 ? (2 << level) - 1 : 1 << (level - step));
  });
}

template <typename Key, int BlockThreads>
class SortTile {
 public:
  using Item = SortItem<Key>;
  static constexpr int kPerThread = 128 / sizeof(Item);
  static constexpr int kSize = kPerThread * BlockThreads;

  // A spare item after each thread's own avoids bank conflicts.
  EIGEN_GPU_DEVICE Item& operator[](int i) {
    return items_[i + static_cast<int>(static_cast<unsigned>(i) / kPerThread)];
  }

  // Sorts the `count` items from `first` on, where the `lanes` threads of a group have their room. Every thread of the
  // block calls it, with the same `lanes`; one that has no part has a count of zero. It starts and ends with a barrier.
  EIGEN_GPU_DEVICE void sort(int first, int count, int lane, int lanes) {
    const int begin = lane * kPerThread;
    const bool has_items = begin < count;
    Pack<Item, kPerThread> own;
    __syncthreads();
    if (has_items) {
      forEachConstant<kPerThread>(
          [&](int i) { own[i] = begin + i < count ? (*this)[first + begin + i] : Item::last(); });
      sortInRegisters(own);
    }
    EIGEN_GPU_NO_UNROLL
    for (int width = 1;; width *= 2) {
      if (has_items) forEachConstant<kPerThread>([&](int i) { (*this)[first + begin + i] = own[i]; });
      __syncthreads();
      if (width >= lanes) return;
      if (has_items) {
        const int a = (lane & -(2 * width)) * kPerThread;
        const int b = smaller(a + width * kPerThread, count);
        merge(first + a, first + b, first + smaller(b + width * kPerThread, count), begin - a, own);
      }
      __syncthreads();
    }
  }

  // The same for the whole block and the tile's first items. A few are quicker to rank by counting those before each.
  EIGEN_GPU_DEVICE void sortFirst(int count) {
    constexpr int kRanked = 2;  // by each thread
    const auto thread = static_cast<int>(threadIdx.x);
    if (count > kRanked * BlockThreads) return sort(0, count, thread, (count + kPerThread - 1) / kPerThread);
    Pack<Item, kRanked> own{};
    Pack<int, kRanked> ranks{};
    __syncthreads();
    forEachConstant<kRanked>([&](int i) {
      if (thread + i * BlockThreads >= count) return;
      own[i] = (*this)[thread + i * BlockThreads];
      EIGEN_GPU_NO_UNROLL
      for (int first = 0; first < count; first += kPerThread) {
        const Item* others = &(*this)[first];
        forEachConstant<kPerThread>([&](int k) { ranks[i] += first + k < count && others[k] < own[i] ? 1 : 0; });
      }
    });
    __syncthreads();
    forEachConstant<kRanked>([&](int i) {
      if (thread + i * BlockThreads < count) (*this)[ranks[i]] = own[i];
    });
    __syncthreads();
  }

 private:
  // Takes the items from `rank` on in the merge of the runs [a, b) and [b, end). Past its end they may be anything.
  EIGEN_GPU_DEVICE void merge(int a, int b, int end, int rank, Pack<Item, kPerThread>& own) {
    SortTile& tile = *this;
    int low = larger(rank - (end - b), 0);
    for (int high = smaller(rank, b - a); low < high;) {
      const int middle = (low + high) / 2;
      if (tile[b + rank - 1 - middle] < tile[a + middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    int i = a + low, j = b + rank - low;
    Item x = tile[smaller(i, end - 1)], y = tile[smaller(j, end - 1)];
    forEachConstant<kPerThread>([&](int k) {
      const bool from_b = j < end && (i >= b || y < x);
      own[k] = from_b ? y : x;
      i += from_b ? 0 : 1;
      j += from_b ? 1 : 0;
      const Item next = tile[smaller(from_b ? j : i, end - 1)];
      x = from_b ? x : next;
      y = from_b ? next : y;
    });
  }

  Item items_[kSize + BlockThreads];
};

}  // namespace Eigen::internal::gpu
