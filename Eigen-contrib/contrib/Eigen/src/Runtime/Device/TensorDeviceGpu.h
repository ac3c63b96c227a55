// GpuDevice, and GpuStreamDevice, the ready-made StreamInterface.
#pragma once

#include <climits>
#include <mutex>

#include "../Assert/DeviceAssert.h"
#include "../Memory/Fill.h"
#include "../Memory/StreamUse.h"

namespace Eigen {
namespace internal::gpu {

// True while GpuDevice asks for, or returns, a temporary. StreamInterface has one pair of calls for both kinds of
// memory, and a class derived from GpuStreamDevice must see them all, so the difference travels beside the call.
EIGEN_GPU_ONE_PER_PROCESS bool& handlingTemporary() {
  thread_local bool temporary = false;
  return temporary;
}

// What GpuStreamDevice::allocate last gave this thread. It tells whether a derived class has passed that on as it was.
struct RuntimeAllocation {
  void* memory;
  bool pooled;
};

EIGEN_GPU_ONE_PER_PROCESS RuntimeAllocation& lastAllocation() {
  thread_local RuntimeAllocation last{};
  return last;
}

inline const StreamInterface& interfaceOf(const GpuDevice& device);

// Eigen marks some calls of its device for both sides, and code written for it relies on that to compile.
#if EIGEN_GPU_DEVICE_PASS
#define EIGEN_GPU_ONLY_ON_HOST(...) EIGEN_GPU_ASSERT(!"a GpuDevice is used inside a kernel")
#else
#define EIGEN_GPU_ONLY_ON_HOST(...) __VA_ARGS__
#endif

}  // namespace internal::gpu

/// The properties of a GPU. All zero if the runtime could not tell, which has been reported.
/// @ingroup runtime
EIGEN_GPU_ABI_TAG inline const gpuDeviceProp_t& GetGpuDeviceProperties(int device) {
  static const gpuDeviceProp_t unknown{};
  internal::gpu::DeviceState* state = internal::gpu::deviceStateAt(device);
  const gpuDeviceProp_t* properties = state != nullptr ? state->properties() : nullptr;
  return properties != nullptr ? *properties : unknown;
}

/// The properties of all GPUs, as Eigen's own back end offers them.
/// @ingroup runtime
struct EIGEN_GPU_ABI_TAG GpuDeviceProperties {
  /// Those of one.
  const gpuDeviceProp_t& get(int device) const { return GetGpuDeviceProperties(device); }
  /// True: they are fetched at first use.
  bool isInitialized() const { return true; }
  /// Does nothing.
  void initialize() {}
};

/// The properties of all GPUs.
/// @ingroup runtime
inline const GpuDeviceProperties& GetGpuDeviceProperties() {
  static const GpuDeviceProperties all;
  return all;
}

/// Does nothing: no supported GPU has shared memory banks of more than one size.
/// @ingroup runtime
EIGEN_GPU_HOST_DEVICE void setGpuSharedMemConfig(gpuSharedMemConfig /*config*/) {}

/// A stream on one GPU. It does not own the stream.
/// @ingroup devices
class GpuStreamDevice : public StreamInterface {
 public:
  /// The default stream of the current GPU.
  GpuStreamDevice() : GpuStreamDevice(&gpuStreamDefault) {}
  /// The default stream of GPU number `device`.
  GpuStreamDevice(int device) : GpuStreamDevice(&gpuStreamDefault, device) {}

  /// A stream of the user's, on GPU number `device` or the current one. `*stream` is read at each use, so it may be
  /// created later.
  GpuStreamDevice(const gpuStream_t* stream, int device = -1)
      : stream_(stream != nullptr ? stream : &gpuStreamDefault), device_(device) {
    if (device_ < 0 && !EIGEN_GPU_TRY(gpuGetDevice(&device_))) {
      device_ = 0;
      return;
    }
    binding().bindTo(device_);
    binding().use(gpuStreamDefault, [](internal::gpu::Context& context) {
      const std::lock_guard lock(context.device().mutex);
      return context.arm();
    });
  }

  /// The same stream, with its own scratchpad and failures.
  GpuStreamDevice(const GpuStreamDevice& other)
      : StreamInterface(other), stream_(other.stream_), device_(other.device_) {}
  GpuStreamDevice& operator=(const GpuStreamDevice&) = delete;

  ~GpuStreamDevice() override {
    if (scratch_ != nullptr) internal::gpu::withoutThrowing([&] { GpuStreamDevice::deallocate(scratch_); });
  }

  const gpuStream_t& stream() const override { return *stream_; }

  const gpuDeviceProp_t& deviceProperties() const override { return GetGpuDeviceProperties(device_); }

  void* allocate(std::size_t num_bytes) const override {
    if (num_bytes == 0) return nullptr;
    void* buffer = nullptr;
    internal::gpu::OnFailure give_back([&] { GpuStreamDevice::deallocate(buffer); });
    bool pooled = false;
    const bool allocated = binding().use(streamOfMemory(), [&](internal::gpu::Context& context) {
      pooled = usesPool(context.device());
      if (!pooled) return static_cast<bool>(EIGEN_GPU_TRY(gpuMalloc(&buffer, num_bytes)));
      using internal::gpu::gpuMallocFromPoolAsync;
      const auto pool = context.device().pool();
      return pool != nullptr && EIGEN_GPU_TRY(gpuMallocFromPoolAsync(&buffer, num_bytes, pool, *stream_));
    });
    internal::gpu::lastAllocation() = {buffer, pooled};
    return give_back.unless(allocated) ? buffer : nullptr;
  }

  void deallocate(void* buffer) const override {
    bool freed = buffer == nullptr;
    const auto free = [&] {
      return freed || binding().use(streamOfMemory(), [&](internal::gpu::Context& context) {
        using internal::gpu::gpuFreeAsync;
        freed = static_cast<bool>(usesPool(context.device()) ? EIGEN_GPU_TRY(gpuFreeAsync(buffer, *stream_))
                                                             : EIGEN_GPU_TRY(gpuFree(buffer)));
        return freed;
      });
    };
    internal::gpu::OnFailure try_again(free);
    try_again.unless(free());
  }

  void* scratchpad() const override {
    const std::lock_guard lock(scratch_mutex_);
    if (scratch_ == nullptr) scratch_ = GpuStreamDevice::allocate(kGpuScratchSize + sizeof(unsigned int));
    return scratch_;
  }

  unsigned int* semaphore() const override {
    const std::lock_guard lock(scratch_mutex_);
    char* scratch = static_cast<char*>(scratchpad());
    if (semaphore_ == nullptr && scratch != nullptr) {
      void* counter = scratch + kGpuScratchSize;
      const auto zero = [&](internal::gpu::Context&) {
        return !!EIGEN_GPU_TRY(gpuMemsetAsync(counter, 0, sizeof *semaphore_, *stream_));
      };
      if (binding().use(*stream_, zero)) semaphore_ = static_cast<unsigned int*>(counter);
    }
    return semaphore_;
  }

 private:
  internal::gpu::StreamBinding& binding() const { return *internal::gpu::bindingOf(*this); }

  // Only temporaries need the stream, which at other times may not exist.
  gpuStream_t streamOfMemory() const { return internal::gpu::handlingTemporary() ? *stream_ : gpuStreamDefault; }

  static bool usesPool(internal::gpu::DeviceState& state) {
    const gpuDeviceProp_t* properties = internal::gpu::handlingTemporary() ? state.properties() : nullptr;
    return properties != nullptr && internal::gpu::hasMemoryPools(*properties);
  }

  const gpuStream_t* stream_;
  int device_;
  mutable std::recursive_mutex scratch_mutex_;
  mutable void* scratch_ = nullptr;
  mutable unsigned int* semaphore_ = nullptr;
};

// With Eigen 3.4's thread pool, nvcc warns of a destructor that no kernel calls, and blames the members below.
#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20011
#endif

/// What `y.device(gpu) = ...` runs on. It is a view of a StreamInterface, cheap to copy, and threads may share it.
/// @ingroup devices
struct GpuDevice {
  /// Asks `stream` nothing: its stream need not exist yet. No grid will have more than `num_blocks` blocks.
  explicit GpuDevice(const StreamInterface* stream, int num_blocks = INT_MAX)
      : stream_(stream), max_blocks_(num_blocks) {
    if (stream == nullptr) internal::gpu::reportViolation("a GpuDevice was given a null StreamInterface");
  }

  /// The stream on which work is queued.
  const gpuStream_t& stream() const { return stream_->stream(); }

  /// Device memory. Null after a failure, which has been reported, and for no bytes.
  EIGEN_GPU_IN_CALLER void* allocate(std::size_t num_bytes) const {
    const internal::gpu::FailureWatch watch;
    void* buffer = stream_->allocate(num_bytes);
    if (buffer == nullptr && num_bytes != 0 && !watch.sawFailure()) {
      internal::gpu::reportViolation("the StreamInterface could not allocate " + std::to_string(num_bytes) + " bytes",
                                     gpuErrorMemoryAllocation);
    }
    return buffer;
  }
  /// Gives back memory from allocate().
  void deallocate(void* buffer) const { stream_->deallocate(buffer); }

  /// Memory for work on this stream only. With a GpuStreamDevice neither call waits, and both can be captured. A
  /// GpuGraph has its own, since an allocator would hand it to others while the graph still used it.
  void* allocate_temp(std::size_t num_bytes) const {
    using namespace internal::gpu;
    Capture *capture = nullptr, *elsewhere = nullptr;
    if (!findCapture(stream(), &capture, &elsewhere)) return nullptr;
    if (capture != nullptr && num_bytes != 0) return capture->lend(num_bytes, explicitStream(stream()));
    const ScopedValue temporary(handlingTemporary(), true);
    return allocate(num_bytes);
  }
  /// Gives back memory from allocate_temp(), in stream order.
  void deallocate_temp(void* buffer) const {
    if (internal::gpu::Capture::takeBack(buffer)) return;
    const internal::gpu::ScopedValue temporary(internal::gpu::handlingTemporary(), true);
    deallocate(buffer);
  }

  /// Returns its argument, as Eigen's evaluators expect.
  template <typename Pointer>
  EIGEN_GPU_HOST_DEVICE Pointer get(Pointer data) const {
    return data;
  }

  /// See StreamInterface::scratchpad().
  void* scratchpad() const { return stream_->scratchpad(); }
  /// See StreamInterface::semaphore().
  unsigned int* semaphore() const { return stream_->semaphore(); }

  /// Queues a copy of `n` bytes within the device.
  EIGEN_GPU_HOST_DEVICE void memcpy([[maybe_unused]] void* dst, [[maybe_unused]] const void* src,
                                    [[maybe_unused]] std::size_t n) const {
    EIGEN_GPU_ONLY_ON_HOST(copy(dst, src, n, gpuMemcpyDeviceToDevice));
  }
  /// Queues a copy of `n` bytes to the device.
  EIGEN_GPU_IN_CALLER void memcpyHostToDevice(void* dst, const void* src, std::size_t n) const {
    copy(dst, src, n, gpuMemcpyHostToDevice);
  }
  /// Queues a copy of `n` bytes to the host.
  EIGEN_GPU_IN_CALLER void memcpyDeviceToHost(void* dst, const void* src, std::size_t n) const {
    copy(dst, src, n, gpuMemcpyDeviceToHost);
  }

  /// Queues the setting of `n` bytes to `c`.
  EIGEN_GPU_HOST_DEVICE void memset([[maybe_unused]] void* buffer, [[maybe_unused]] int c,
                                    [[maybe_unused]] std::size_t n) const {
    EIGEN_GPU_ONLY_ON_HOST(setBytes(buffer, c, n));
  }

  /// Queues the setting of each element of a range to `value`.
  template <typename T>
  EIGEN_GPU_HOST_DEVICE void fill([[maybe_unused]] T* begin, [[maybe_unused]] T* end,
                                  [[maybe_unused]] const T& value) const {
    EIGEN_GPU_ONLY_ON_HOST(setElements(begin, static_cast<std::size_t>(end - begin), &value, sizeof(T)));
  }

  /// Waits for the stream. Device assertions surface here.
  EIGEN_GPU_HOST_DEVICE void synchronize() const { EIGEN_GPU_ONLY_ON_HOST(wait()); }

  /// Does not wait. False if the stream has failed, or is idle after a failed assertion; either is reported.
  bool ok() const {
    bool busy = false;
    const bool healthy = onOwnDevice([&] {
      const internal::gpu::Tolerate running(internal::gpu::meansNotReady);
      const internal::gpu::Outcome query = EIGEN_GPU_TRY(gpuStreamQuery(stream()));
      busy = internal::gpu::meansNotReady(query.status);
      return query || busy;
    });
    return healthy && (busy || binding().reportAssertionsAfter(stream()));
  }

  /// How many multiprocessors the GPU has.
  int getNumGpuMultiProcessors() const { return properties().multiProcessorCount; }
  /// The most threads of a block.
  int maxGpuThreadsPerBlock() const { return properties().maxThreadsPerBlock; }
  /// The most threads that are resident on a multiprocessor.
  int maxGpuThreadsPerMultiProcessor() const { return properties().maxThreadsPerMultiProcessor; }
  /// The bytes of shared memory that a block may have.
  int sharedMemPerBlock() const { return static_cast<int>(properties().sharedMemPerBlock); }
  /// The same for a kernel that asks for more.
  int sharedMemPerBlockOptin() const { return static_cast<int>(internal::gpu::mostSharedBytes(properties())); }
  /// The major number of the compute capability.
  int majorDeviceVersion() const { return properties().major; }
  /// Its minor number.
  int minorDeviceVersion() const { return properties().minor; }
  /// The threads of a warp.
  int warpSize() const { return properties().warpSize; }
  /// Whether the GPU allocates in stream order.
  bool memoryPoolsSupported() const { return internal::gpu::hasMemoryPools(properties()); }
  /// The limit that the constructor was given.
  int maxBlocks() const { return max_blocks_; }

  /// For Eigen's cost model, which expects this figure of any GPU.
  EIGEN_GPU_HOST_DEVICE std::size_t numThreads() const { return 32; }
  /// For Eigen's cost model.
  EIGEN_GPU_HOST_DEVICE std::size_t firstLevelCacheSize() const { return std::size_t{48} << 10; }
  /// For Eigen's cost model.
  EIGEN_GPU_HOST_DEVICE std::size_t lastLevelCacheSize() const { return firstLevelCacheSize(); }

 private:
  friend const StreamInterface& internal::gpu::interfaceOf(const GpuDevice& device);

  const gpuDeviceProp_t& properties() const { return stream_->deviceProperties(); }
  internal::gpu::StreamBinding& binding() const { return *internal::gpu::bindingOf(*stream_); }

  EIGEN_GPU_IN_CALLER bool onOwnDevice(internal::gpu::FunctionRef<bool()> action) const {
    return binding().use(stream(), [&](internal::gpu::Context&) { return action(); });
  }

  // `from` may be null.
  EIGEN_GPU_IN_CALLER void write(void* to, const void* from, internal::gpu::FunctionRef<bool()> action) const {
    internal::gpu::StreamUse::run(*stream_, [&](internal::gpu::StreamUse& use) {
      return use.touch(from, false) && use.touch(to, true) && action();
    });
  }

  EIGEN_GPU_IN_CALLER void copy(void* dst, const void* src, std::size_t n, gpuMemcpyKind kind) const {
    write(dst, src, [&] { return EIGEN_GPU_TRY(gpuMemcpyAsync(dst, src, n, kind, stream())); });
  }

  EIGEN_GPU_IN_CALLER void setBytes(void* buffer, int c, std::size_t n) const {
    write(buffer, nullptr, [&] { return EIGEN_GPU_TRY(gpuMemsetAsync(buffer, c, n, stream())); });
  }

  void setElements(void* begin, std::size_t count, const void* value, std::size_t size) const {
    const auto* bytes = static_cast<const unsigned char*>(value);
    if (std::equal(bytes + 1, bytes + size, bytes)) return setBytes(begin, bytes[0], count * size);
    write(begin, nullptr,
          [&] { return internal::gpu::queueFill(static_cast<char*>(begin), count, bytes, size, stream()); });
  }

  EIGEN_GPU_IN_CALLER void wait() const {
    const bool idle = onOwnDevice([&] { return EIGEN_GPU_TRY(gpuStreamSynchronize(stream())); });
    binding().reportAssertionsAfter(stream(), idle);
  }

  const StreamInterface* stream_;
  int max_blocks_;
};

#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_diagnostic pop
#endif

inline const StreamInterface& internal::gpu::interfaceOf(const GpuDevice& device) { return *device.stream_; }

namespace internal::gpu {

// Calls `action(context)` with the context of the device's stream current.
inline bool onStreamOf(const GpuDevice& device, FunctionRef<bool(Context&)> action) {
  return bindingOf(interfaceOf(device))->use(device.stream(), action);
}

}  // namespace internal::gpu

}  // namespace Eigen

#undef EIGEN_GPU_ONLY_ON_HOST
