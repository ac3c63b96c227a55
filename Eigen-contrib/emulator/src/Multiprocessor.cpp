#include "Multiprocessor.h"

#include <eigen_gpu_emulator/kernel_language.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "Fiber.h"
#include "Sanitizer.h"

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;
int warpSize = 32;

namespace Eigen::internal::emulator {
namespace {

constexpr std::uint64_t kAllLanes = ~std::uint64_t{0};

thread_local bool inside_kernel = false;

uint3 coordinatesIn(dim3 shape, std::uint64_t index) {
  return {static_cast<unsigned>(index % shape.x), static_cast<unsigned>(index / shape.x % shape.y),
          static_cast<unsigned>(index / shape.x / shape.y)};
}

class Multiprocessor {
 public:
  // Never destroyed: static destructors may still run kernels.
  static Multiprocessor& instance() {
    static auto* const only = new Multiprocessor;
    return *only;
  }

  cudaError_t run(const Grid& grid, std::uint64_t order_seed) {
    grid_ = &grid;
    error_ = cudaSuccess;
    thread_count_ = static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
    for (int i = 0; i < thread_count_; ++i) threads_[i].coordinates = coordinatesIn(blockDim, i);
    allowAccess(shared_.data(), shared_.size());
    forbidAccess(shared_.data() + grid.shared_bytes, shared_.size() - grid.shared_bytes);

    // Stepping by a number coprime to the count visits each block once.
    const std::uint64_t count = std::uint64_t{gridDim.x} * gridDim.y * gridDim.z;
    std::mt19937_64 random(order_seed);
    std::uint64_t block = order_seed == 0 ? 0 : random() % count;
    std::uint64_t step = order_seed == 0 ? 1 : random() % count;
    while (std::gcd(step, count) != 1) ++step;
    for (std::uint64_t done = 0; done < count && error_ == cudaSuccess; ++done, block = (block + step) % count) {
      blockIdx = coordinatesIn(gridDim, block);
      descending_ = order_seed != 0 && random() % 2 == 0;
      runBlock();
    }
    if (error_ != cudaSuccess) dropThreads();
    return error_;
  }

  [[noreturn]] void fault(cudaError_t error, const char* cause) {
    noteFault(error, cause);
    running_->suspend();
    std::abort();  // dropThreads() never resumes this fiber
  }

  int barrier(bool predicate, const char* file, int line) {
    if (barrier_.arrived == 0) {
      barrier_ = {0, 0, file, line};
    } else if (line != barrier_.line || std::strcmp(file, barrier_.file) != 0) {
      fault(cudaErrorLaunchFailure, "divergent barrier: threads of one block wait at different barriers");
    }
    barrier_.votes += predicate ? 1 : 0;
    Thread& self = threads_[current_];
    if (++barrier_.arrived == thread_count_) {
      for (int turn = 0; turn < thread_count_; ++turn) release(threadAt(turn), {0, barrier_.votes});
      barrier_.arrived = 0;
    }
    wait();
    return static_cast<int>(self.received.ballot);
  }

  Exchange exchange(std::uint64_t mask, std::uint64_t value, int source_lane) {
    const int first = current_ - lane();
    const int present = std::min(warpSize, thread_count_ - first);
    // CUDA code spells "the whole warp" with 32 bits.
    if (mask == 0xffffffffU) mask = kAllLanes;
    mask &= kAllLanes >> (64 - present);
    if ((mask >> lane() & 1) == 0) fault(cudaErrorLaunchFailure, "a lane is missing from its own mask");

    Thread& self = threads_[current_];
    self.brought = value;
    self.source_lane = source_lane;
    std::uint64_t& waiting = waiting_lanes_[first / warpSize];
    waiting |= std::uint64_t{1} << lane();
    if ((waiting & mask) == mask) {
      waiting &= ~mask;
      completeExchange(first, present, mask);
    }
    wait();
    return self.received;
  }

  void poisonSharedOnce(void* variable, std::size_t bytes) {
    if (std::find(poisoned_.begin(), poisoned_.end(), variable) != poisoned_.end()) return;
    poisoned_.push_back(variable);
    std::memset(variable, kPoisonByte, bytes);
  }

  int lane() const { return current_ & (warpSize - 1); }
  void* dynamicShared() { return shared_.data(); }
  std::size_t dynamicSharedBytes() const { return grid_->shared_bytes; }

 private:
  struct Thread {
    uint3 coordinates{};
    Fiber* fiber = nullptr;
    std::uint64_t brought = 0;
    int source_lane = 0;
    Exchange received{};
  };

  struct Barrier {
    int arrived = 0;
    std::uint64_t votes = 0;
    const char* file = nullptr;
    int line = 0;
  };

  void runBlock() {
    started_ = finished_ = 0;
    poisoned_.clear();
    std::memset(shared_.data(), kPoisonByte, grid_->shared_bytes);
    while (error_ == cudaSuccess && (!ready_.empty() || started_ < thread_count_)) {
      if (ready_.empty()) {
        running_ = takeIdleFiber();
      } else {
        select(ready_.front());
        ready_.pop_front();
        running_ = threads_[current_].fiber;
      }
      inside_kernel = true;
      running_->resume();
      inside_kernel = false;
    }
    if (error_ == cudaSuccess && finished_ < thread_count_) {
      noteFault(cudaErrorLaunchFailure, "divergent barrier or shuffle: some threads wait for others that never come");
    }
  }

  // A fiber runs thread after thread until one waits, so a kernel without barriers needs no switch.
  static void work() {
    Multiprocessor& self = instance();
    for (;;) {
      while (self.ready_.empty() && self.started_ < self.thread_count_) {
        self.select(self.threadAt(self.started_++));
        self.grid_->thread();
        ++self.finished_;
      }
      self.idle_.push_back(self.running_);
      self.running_->suspend();
    }
  }

  Fiber* takeIdleFiber() {
    if (idle_.empty()) return fibers_.emplace_back(std::make_unique<Fiber>(&work)).get();
    Fiber* fiber = idle_.back();
    idle_.pop_back();
    return fiber;
  }

  void completeExchange(int first, int present, std::uint64_t mask) {
    const auto takesPart = [&](int lane) { return lane < present && (mask >> lane & 1) != 0; };
    std::uint64_t ballot = 0;
    for (int lane = 0; lane < present; ++lane) {
      if (takesPart(lane) && threads_[first + lane].brought != 0) ballot |= std::uint64_t{1} << lane;
    }
    for (int lane = 0; lane < present; ++lane) {
      if (!takesPart(lane)) continue;
      const int source = threads_[first + lane].source_lane;
      release(first + lane, {takesPart(source) ? threads_[first + source].brought : kAllLanes, ballot});
    }
  }

  int threadAt(int turn) const { return descending_ ? thread_count_ - 1 - turn : turn; }

  void select(int thread) {
    current_ = thread;
    threadIdx = threads_[thread].coordinates;
  }

  void release(int thread, Exchange received) {
    threads_[thread].received = received;
    ready_.push_back(thread);
  }

  void wait() {
    threads_[current_].fiber = running_;
    running_->suspend();
  }

  void noteFault(cudaError_t error, const char* cause) {
    std::fprintf(stderr, "Eigen GPU emulator: %s, in block (%u, %u, %u), thread (%u, %u, %u)\n", cause, blockIdx.x,
                 blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
    error_ = error;
  }

  void dropThreads() {
    ready_.clear();
    idle_.clear();
    fibers_.clear();
    barrier_ = {};
    waiting_lanes_ = {};
  }

  const Grid* grid_ = nullptr;
  cudaError_t error_ = cudaSuccess;
  bool descending_ = false;
  int thread_count_ = 0;
  int started_ = 0;
  int finished_ = 0;
  int current_ = 0;
  std::array<Thread, kMaxThreadsPerBlock> threads_;
  std::deque<int> ready_;
  Barrier barrier_;
  std::array<std::uint64_t, kMaxThreadsPerBlock / 32> waiting_lanes_{};
  Fiber* running_ = nullptr;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::vector<Fiber*> idle_;
  std::vector<void*> poisoned_;
  alignas(16) std::array<unsigned char, kMaxSharedBytes> shared_{};
};

}  // namespace

cudaError_t runGrid(const Grid& grid, int lanes, std::uint64_t order_seed) {
  gridDim = grid.blocks;
  blockDim = grid.threads;
  warpSize = lanes;
  return Multiprocessor::instance().run(grid, order_seed);
}

bool insideKernel() { return inside_kernel; }
std::uint64_t nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
int laneIndex() { return Multiprocessor::instance().lane(); }
void* dynamicShared() { return Multiprocessor::instance().dynamicShared(); }
std::size_t dynamicSharedBytes() { return Multiprocessor::instance().dynamicSharedBytes(); }

void poisonSharedOnce(void* variable, std::size_t bytes) {
  Multiprocessor::instance().poisonSharedOnce(variable, bytes);
}

void fault(cudaError_t error, const char* cause) { Multiprocessor::instance().fault(error, cause); }

int barrier(bool predicate, const char* file, int line) {
  return Multiprocessor::instance().barrier(predicate, file, line);
}

Exchange exchange(std::uint64_t mask, std::uint64_t value, int source_lane) {
  return Multiprocessor::instance().exchange(mask, value, source_lane);
}

}  // namespace Eigen::internal::emulator
