// Uses every public name as a user may, so that a change that breaks one fails here. Other tests hold the results.
// scripts/public-names.sh fails if a name is missing. The reference quotes the parts between tags in brackets.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <contrib/Eigen/Nccl>
#include <contrib/Eigen/Tensor>
#include <sstream>

#if __has_include(<dlpack/dlpack.h>)
#include <contrib/Eigen/DLPack>
#endif
#include <eigen_gpu_emulator.h>

namespace {

namespace contrib = Eigen::contrib;
using Eigen::Index;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StaticAssertTypeEq;
using Vector = contrib::GpuTensor<float, 1>;

template <typename Scalar, int Rank, typename Expr>
void expectGives(const Expr& /*expression*/) {
  StaticAssertTypeEq<std::remove_const_t<typename Expr::Scalar>, Scalar>();
  static_assert(Expr::NumDimensions == Rank);
}

std::vector<float> valuesOf(const Vector& x) {
  const Vector::HostTensor host = x.toHost();
  return {host.data(), host.data() + host.size()};
}

class PublicNames : public testing::Test {
 protected:
  contrib::GpuStream stream;
  Eigen::GpuDevice gpu{&stream};
};

TEST_F(PublicNames, OfTheRuntime) {
  // [runtime]
  int gpus = 0, ordinal = -1;
  EIGEN_GPU_RUNTIME_CHECK(gpuGetDeviceCount(&gpus));
  EIGEN_GPU_RUNTIME_CHECK(Eigen::gpuSetDevice(gpus - 1));
  EIGEN_GPU_RUNTIME_CHECK(gpuGetDevice(&ordinal));
  EXPECT_EQ(ordinal, gpus - 1);
  EIGEN_GPU_RUNTIME_CHECK(gpuSetDevice(0));

  gpuDeviceProp_t properties{};
  EXPECT_EQ(gpuGetDeviceProperties(&properties, 0), gpuSuccess);
  EXPECT_EQ(Eigen::GetGpuDeviceProperties(0).warpSize, properties.warpSize);
  Eigen::GpuDeviceProperties all = Eigen::GetGpuDeviceProperties();
  all.initialize();
  EXPECT_TRUE(all.isInitialized());
  EXPECT_EQ(all.get(0).warpSize, properties.warpSize);
  Eigen::setGpuSharedMemConfig(gpuSharedMemConfig());
  EXPECT_EQ(gpuDeviceSetSharedMemConfig(gpuSharedMemConfig()), gpuSuccess);

  void* untyped = nullptr;
  char* typed = nullptr;
  char host[4] = {1, 2, 3, 4};
  const gpuStream_t queue = gpuStreamDefault;
  const gpuMemcpyKind upwards = gpuMemcpyHostToDevice;
  const gpuError_t statuses[] = {gpuMalloc(&untyped, 4),
                                 gpuMalloc(&typed, 4),
                                 gpuMemcpy(untyped, host, 4, upwards),
                                 gpuMemcpyAsync(typed, untyped, 4, gpuMemcpyDeviceToDevice),
                                 gpuMemsetAsync(typed, 7, 1),
                                 gpuMemsetAsync(typed, 8, 1, queue),
                                 gpuMemset2DAsync(typed + 1, 2, 8, 1, 2),
                                 gpuMemset2DAsync(typed + 1, 2, 9, 1, 2, queue),
                                 gpuMemcpyAsync(host, typed, 4, gpuMemcpyDeviceToHost, queue),
                                 gpuStreamSynchronize(queue),
                                 gpuStreamQuery(queue),
                                 gpuDeviceSynchronize(),
                                 gpuFree(untyped),
                                 gpuFree(typed),
                                 gpuPeekAtLastError(),
                                 gpuGetLastError()};
  EXPECT_THAT(statuses, testing::Each(gpuSuccess));
  EXPECT_THAT(host, ElementsAre(8, 9, 3, 9));

  for (const gpuError_t code : {gpuErrorAssert, gpuErrorInvalidConfiguration, gpuErrorInvalidDevice,
                                gpuErrorInvalidValue, gpuErrorMemoryAllocation, gpuErrorNotReady, gpuErrorUnknown}) {
    EXPECT_THAT(gpuGetErrorName(code), HasSubstr("Error"));
    EXPECT_STRNE(gpuGetErrorString(code), gpuGetErrorString(gpuSuccess));
  }
  EXPECT_FALSE(Eigen::allowGpuTf32(true));
  EXPECT_TRUE(Eigen::allowGpuTf32(false));
  // [runtime]
}

// [streams]
// A framework's own.
class Forwarding : public Eigen::StreamInterface {
 public:
  explicit Forwarding(const Eigen::StreamInterface* to) : to_(to) {}
  const gpuStream_t& stream() const override { return to_->stream(); }
  const gpuDeviceProp_t& deviceProperties() const override { return to_->deviceProperties(); }
  void* allocate(std::size_t bytes) const override { return to_->allocate(bytes); }
  void deallocate(void* buffer) const override { to_->deallocate(buffer); }
  void* scratchpad() const override { return to_->scratchpad(); }
  unsigned int* semaphore() const override { return to_->semaphore(); }

 private:
  const Eigen::StreamInterface* to_;
};

TEST_F(PublicNames, OfStreams) {
  const contrib::GpuStream owned(0);
  const Eigen::GpuStreamDevice on_default, by_number = 0, borrowed(&owned.stream()), with_gpu(&owned.stream(), 0);
  const Eigen::GpuStreamDevice copy = borrowed;
  EXPECT_EQ(on_default.stream(), by_number.stream());
  EXPECT_EQ(copy.stream(), with_gpu.stream());
  EXPECT_GT(copy.deviceProperties().multiProcessorCount, 0);
  copy.deallocate(copy.allocate(8));
  EXPECT_EQ(static_cast<void*>(copy.semaphore()), static_cast<char*>(copy.scratchpad()) + Eigen::kGpuScratchSize);

  Forwarding own(&borrowed);
  const Forwarding other(own);
  own = other;
  EXPECT_EQ(Eigen::GpuDevice(&own).stream(), owned.stream());
}
// [streams]

TEST_F(PublicNames, OfTheDevice) {
  // [device]
  auto* kept = static_cast<float*>(gpu.allocate(8));
  auto* temporary = static_cast<float*>(gpu.allocate_temp(8));
  float host[2] = {1, 2};
  gpu.memcpyHostToDevice(kept, host, 8);
  gpu.memset(kept, 0, 4);
  gpu.fill(kept + 1, kept + 2, 5.f);
  gpu.memcpy(temporary, gpu.get(kept), 8);
  gpu.memcpyDeviceToHost(host, temporary, 8);
  gpu.deallocate_temp(temporary);
  gpu.synchronize();
  gpu.deallocate(kept);
  EXPECT_TRUE(gpu.ok());
  EXPECT_THAT(host, ElementsAre(0, 5));

  EXPECT_EQ(gpu.scratchpad(), stream.scratchpad());
  EXPECT_EQ(gpu.semaphore(), stream.semaphore());
  EXPECT_EQ(Eigen::GpuDevice(&stream, 3).maxBlocks(), 3);
  const int counts[] = {gpu.getNumGpuMultiProcessors(),
                        gpu.maxGpuThreadsPerBlock(),
                        gpu.maxGpuThreadsPerMultiProcessor(),
                        gpu.sharedMemPerBlock(),
                        gpu.sharedMemPerBlockOptin(),
                        gpu.warpSize(),
                        gpu.majorDeviceVersion() + gpu.minorDeviceVersion()};
  EXPECT_THAT(counts, testing::Each(testing::Gt(0)));
  const std::size_t costs[] = {gpu.numThreads(), gpu.firstLevelCacheSize(), gpu.lastLevelCacheSize()};
  EXPECT_THAT(costs, testing::Each(testing::Gt(0)));
  StaticAssertTypeEq<decltype(gpu.memoryPoolsSupported()), bool>();
  // [device]
}

// [errors]
__device__ int halved(int n) {
  EIGEN_GPU_ASSERT_OR_RETURN_VALUE(0, n % 2 == 0, n);
  return n / 2;
}

template <typename T, int Limit>
__global__ void check(T n) {
  *Eigen::gpuDynamicSharedMemory<T>() = halved(n);
  EIGEN_GPU_ASSERT_OR_RETURN(n > 0);
  if (!EIGEN_GPU_ASSERT(n < Limit, n)) *Eigen::gpuDynamicSharedMemory<T>() = 0;
}

TEST_F(PublicNames, OfErrors) {
  using Kind = Eigen::GpuErrorKind;
  Eigen::GpuError error;
  EXPECT_EQ(error.kind(), Kind::None);
  const Eigen::GpuErrorHandler before = Eigen::setGpuErrorHandler([&](const Eigen::GpuError& seen) { error = seen; });
  const contrib::GpuScope scope("layer 3");
  const bool launched = LAUNCH_GPU_KERNEL((check<int, 5>), 1, dim3(1), sizeof(int), gpu, 6);
  gpu.synchronize();
  Eigen::setGpuErrorHandler(before);

  EXPECT_TRUE(launched);
  EXPECT_STREQ(static_cast<const std::runtime_error&>(error).what(), Eigen::lastGpuError().what());
  EXPECT_EQ(error.code(), gpuErrorAssert);
  EXPECT_EQ(error.kind(), Kind::Assertion);
  EXPECT_THAT(error.kind(), testing::Not(testing::AnyOf(Kind::RuntimeCall, Kind::LibraryCall, Kind::Launch,
                                                        Kind::Earlier, Kind::ContextLost, Kind::Contract)));
  EXPECT_EQ(error.libraryStatus(), 0);
  EXPECT_NE(error.call(), "");
  EXPECT_EQ(error.condition(), "n < Limit");
  EXPECT_EQ(error.function(), "check");
  EXPECT_THAT(error.kernel(), HasSubstr("check<int, 5>"));
  EXPECT_THAT(error.file(), HasSubstr("PublicNamesTest.cu"));
  EXPECT_THAT(error.launchFile(), HasSubstr("PublicNamesTest.cu"));
  EXPECT_LT(error.line(), error.launchLine());
  EXPECT_EQ(error.userFile(), error.launchFile());
  EXPECT_EQ(error.userLine(), error.launchLine());
  EXPECT_EQ(error.userFunction(), "TestBody");
  EXPECT_EQ(error.scope(), "layer 3");
  EXPECT_EQ(error.grid().x * error.block().x, 1U);
  EXPECT_EQ(error.blockIndex().x + error.threadIndex().x, 0U);
  StaticAssertTypeEq<decltype(error.sharedBytes()), std::size_t>();
  EXPECT_EQ(error.failures(), 1U);
  const Eigen::GpuAssertedValue& value = error.values().at(0);
  EXPECT_EQ(value.name + " = " + value.value, "n = 6");
}
// [errors]

TEST_F(PublicNames, OfOperations) {
  const contrib::GpuTensor<float, 2> x(gpu, 2, 3);
  const contrib::GpuTensor<int, 2> picks(gpu, 1, 1);
  const Eigen::array<int, 1> axes{1};
  using Both = contrib::Pair<float, float>;
  using Found = contrib::Pair<float, Index>;
  expectGives<float, 2>(contrib::checked(x, [](float value) { return value > 0; }));
  expectGives<float, 2>(contrib::checkFinite(x));
  expectGives<float, 3>(contrib::gather(x, picks, 0));
  expectGives<float, 2>(contrib::keepAxes(x.sum(axes)));
  expectGives<float, 2>(contrib::spread(x.sum(axes)));
  expectGives<float, 2>(contrib::softmax(x, axes));
  expectGives<float, 2>(contrib::softmax(x, 1));
  expectGives<float, 2>(contrib::logSoftmax(x, axes));
  expectGives<float, 2>(contrib::logSoftmax(x, 1));
  expectGives<float, 0>(contrib::variance(x));
  expectGives<float, 1>(contrib::variance(x, axes));
  expectGives<float, 1>(contrib::variance(x, axes, 1.5));
  expectGives<float, 0>(contrib::standardDeviation(x));
  expectGives<float, 1>(contrib::standardDeviation(x, axes));
  expectGives<float, 1>(contrib::standardDeviation(x, axes, 1.5));
  expectGives<float, 0>(contrib::norm(x));
  expectGives<float, 1>(contrib::norm(x, axes));
  expectGives<float, 0>(contrib::logsumexp(x));
  expectGives<float, 1>(contrib::logsumexp(x, axes));
  expectGives<Both, 0>(contrib::meanAndVariance(x));
  expectGives<Both, 1>(contrib::meanAndVariance(x, axes));
  expectGives<Both, 1>(contrib::meanAndVariance(x, axes, 1.5));
  expectGives<Both, 0>(contrib::minAndMax(x));
  expectGives<Both, 1>(contrib::minAndMax(x, axes));
  expectGives<Found, 1>(contrib::maxAndIndex(x, 1));
  expectGives<Found, 1>(contrib::minAndIndex(x, 1));

  Eigen::Tensor<Both, 1> pairs(1);
  pairs(0) = {1, 2};
  Vector first(gpu, 1), second(gpu, 1);
  contrib::tie(first, second).device(gpu) = contrib::GpuTensor<Both, 1>(gpu, pairs);
  EXPECT_THAT(valuesOf(first), ElementsAre(pairs(0).first));
  EXPECT_THAT(valuesOf(second), ElementsAre(pairs(0).second));
}

TEST_F(PublicNames, OfOperationsForPrograms) {
  const contrib::GpuTensor<float, 4> x(gpu);
  const Vector v(gpu);
  const contrib::GpuTensor<int, 1> picks(gpu);
  using Found = contrib::Pair<float, Index>;
  expectGives<float, 4>(x + contrib::along(v, 3));
  expectGives<float, 4>(contrib::broadcastLike(v, x, 3));
  expectGives<float, 1>(v.cast<float>());
  expectGives<int, 1>(contrib::arange<int>(3));
  expectGives<float, 1>(contrib::erfGelu(v) + contrib::tanhGelu(v) + contrib::silu(v) + contrib::relu(v));
  expectGives<Eigen::half, 1>(2 + (1 - v.cast<Eigen::half>() * 0.5f / 3));
  const auto h = v.cast<Eigen::half>();
  expectGives<bool, 1>(h < 0 && h <= 0 && h > 0 && h >= 0 && h == 0 && h != 0);

  expectGives<float, 3>(contrib::matmul(x, v));
  expectGives<float, 0>(contrib::einsum<0>("i,i", v, v));
  expectGives<float, 2>(contrib::einsum<2>("iijk", x));
  contrib::Conv2dOptions convolution;
  convolution.stride = convolution.padding = convolution.dilation = {convolution.groups, 1};
  expectGives<float, 4>(contrib::conv2d(x, x, convolution));
  contrib::AttentionOptions attention;
  attention.causal = !attention.scale;
  expectGives<float, 4>(contrib::attention(x, x, x, attention));
  expectGives<float, 4>(contrib::attention(x, x, x, v));
  expectGives<float, 1>(contrib::irfft(contrib::rfft(v, 0), 0, 4));

  const contrib::SortOrder order = contrib::Descending;
  expectGives<float, 1>(
      contrib::takeAlongAxis(contrib::sort(v, 0, contrib::Ascending), contrib::argsort(v, 0, order), 0));
  expectGives<Found, 4>(contrib::topK(x, 1, 0));
  expectGives<Found, 4>(contrib::bottomK(x, 1, 0));
  expectGives<float, 3>(contrib::median(x, 0));
  expectGives<double, 0>(contrib::quantile(picks, 0.1, 0));
  expectGives<float, 1>(contrib::scatterAdd(contrib::scatter(v, picks, v, 0), picks, v, 0));
  expectGives<Index, 1>(contrib::bincount(picks, 2) + contrib::histogram(x, 2, 0, 1));
  const contrib::SearchSide side = contrib::Left;
  expectGives<Index, 4>(contrib::searchSorted(v, x, side) - contrib::searchSorted(v, x, contrib::Right));

  const Eigen::DefaultDevice cpu;
  const Eigen::Tensor<float, 1> none(0);
  EXPECT_EQ(contrib::compress(cpu, none, none).size() + contrib::nonzero(cpu, none).size() +
                contrib::unique(cpu, none).size(),
            0);
}

TEST_F(PublicNames, OfGpuTensor) {
  // [tensors]
  using Matrix = contrib::GpuTensor<double, 2, Eigen::RowMajor>;
  StaticAssertTypeEq<
      std::tuple<Matrix::Scalar, Matrix::RealScalar, Matrix::CoeffReturnType, Matrix::Index, Matrix::Dimensions,
                 Matrix::StorageKind, Matrix::Base>,
      std::tuple<double, double, double, Index, Eigen::DSizes<Index, 2>, Eigen::Dense, Eigen::TensorBase<Matrix>>>();
  static_assert(!std::is_reference_v<Matrix::Nested>, "an expression keeps a share of the memory");
  static_assert(Matrix::NumIndices == 2 && Matrix::Layout == Eigen::RowMajor && Vector::Layout == Eigen::ColMajor);

  Vector x(gpu), y(gpu, Eigen::array<Index, 1>{2});
  x.resize(Eigen::array<Index, 1>{3});
  x.resize(2);
  EXPECT_THAT((std::vector<Index>{x.rank(), x.size(), x.dimension(0), x.dimensions()[0]}), ElementsAre(1, 2, 2, 2));
  x.setRandom<Eigen::internal::UniformRandomGenerator<float>>().setRandom().setZero().setConstant(1).setValues({6, 8});
  y = x;
  y = y.toHost();
  (((y += x) *= x) -= x) /= x;
  y = y + x;
  y.device(y.device()) = y + x;
  Vector moved = std::move(y);
  y = std::move(moved);
  std::ostringstream text;
  text << y;
  EXPECT_THAT(text.str(), testing::MatchesRegex("23.31"));

  const Vector& fixed = x;
  x.reshape({2}).device(gpu) = fixed.reshape({2}) + Vector(gpu, std::vector<float>{0, 0});
  const Vector::View views[] = {x.view(), x};
  const Vector::ConstView const_views[] = {fixed.view(), fixed};
  EXPECT_EQ(views[1].data(), x.data());
  EXPECT_EQ(const_views[1].data(), fixed.data());
  // [tensors]
}

TEST_F(PublicNames, OfBuffersGraphsAndEvents) {
  // [containers]
  contrib::PinnedBuffer<float> buffer;
  contrib::PinnedBuffer<float> made(2);
  contrib::PinnedBuffer<float> taken = std::move(made);
  buffer = std::move(taken);
  std::fill(buffer.begin(), buffer.end(), 1.f);
  buffer[0] = *buffer.data() + 1;
  Vector x(gpu, buffer.size());
  contrib::GpuGraph graph(gpu, [&] {
    x.copyFromAsync(buffer);
    x += x;
    x.copyToAsync(buffer);
  });
  contrib::GpuGraph moved = std::move(graph);
  graph = std::move(moved);
  EXPECT_TRUE(static_cast<bool>(graph));

  contrib::GpuEvent start, done;
  start.record(gpu);
  graph.replay();
  done.record(gpu);
  done.enqueueWait(gpu);
  done.synchronize();
  EXPECT_TRUE(done.ready());
  EXPECT_GE(done.millisecondsSince(start), 0);
  EXPECT_NE(done.event(), gpuEvent_t());
  const contrib::PinnedBuffer<float>& fixed = buffer;
  EXPECT_THAT(std::vector<float>(fixed.begin(), fixed.end()), ElementsAre(4, 2));
  EXPECT_EQ(&fixed[1], fixed.data() + 1);
  // [containers]
}

#if __has_include(<dlpack/dlpack.h>)
TEST_F(PublicNames, OfDLPack) {
  // [dlpack]
  Vector x(gpu, 2);
  const float* const data = x.data();
  DLManagedTensor* const borrowed = contrib::toDLPack(gpu, x.view());
  for (DLManagedTensor* shared : {borrowed, contrib::toDLPack(std::move(x))}) {
    EXPECT_EQ(contrib::fromDLPack<const Vector::HostTensor>(gpu, shared->dl_tensor).data(), data);
    shared->deleter(shared);
  }
  // [dlpack]
}
#endif

TEST_F(PublicNames, OfNccl) {
  // [nccl]
  ncclComm_t comm = nullptr;
  ASSERT_EQ(ncclCommInitAll(&comm, 1, nullptr), ncclSuccess);
  Vector x(gpu, 2);
  x.setValues({3, 1});
  const contrib::Shard shard(gpu, comm, x, 0);
  const Eigen::array<int, 1> axes{0};

  contrib::AllReduced<float, 0> reductions[] = {shard.sum(),      shard.sum(axes),    shard.mean(),
                                                shard.mean(axes), shard.maximum(),    shard.maximum(axes),
                                                shard.minimum(),  shard.minimum(axes)};
  contrib::AllReduced<Index, 0, Eigen::ColMajor> places[] = {shard.argmax(), shard.argmax(0), shard.argmin(),
                                                             shard.argmin(0)};
  std::vector<float> values;
  for (const auto& reduction : reductions) values.push_back(contrib::GpuTensor<float, 0>(gpu, reduction).toHost()());
  contrib::AllReduced<Index, 0> kept;
  for (auto& place : places) {
    auto moved = std::move(place);
    kept = moved;
    moved = {};
    values.push_back(contrib::GpuTensor<Index, 0>(gpu, kept).toHost()());
  }
  EXPECT_TRUE(contrib::synchronize(gpu, comm));
  EXPECT_EQ(values, std::vector<float>({4, 4, 2, 2, 3, 3, 1, 1, 0, 0, 1, 1}));
  EXPECT_EQ(ncclCommDestroy(comm), ncclSuccess);
  // [nccl]
}

TEST_F(PublicNames, OfTheEmulator) {
  // [emulator]
  namespace emulator = Eigen::emulator;
  std::vector<std::string> calls;
  const emulator::Counters before = emulator::counters();
  emulator::shuffleBlocks(3);
  emulator::observeCalls([&](const char* name) { calls.emplace_back(name); });
  emulator::failNthCall(1);
  EXPECT_EQ(gpuDeviceSynchronize(), gpuErrorUnknown);
  emulator::failNthCall(1, gpuErrorInvalidValue);
  EXPECT_EQ(gpuDeviceSynchronize(), gpuErrorInvalidValue);
  emulator::observeCalls(nullptr);

  const emulator::Counters after = emulator::counters();
  EXPECT_EQ(calls.size(), 2U);
  EXPECT_EQ(after.calls, before.calls + 2);
  EXPECT_EQ(after.launches, before.launches);
  EXPECT_EQ(after.live_allocations, before.live_allocations);
  EXPECT_EQ(after.allocated_bytes, before.allocated_bytes);
  // [emulator]
}

}  // namespace
