#include <test/support/GpuTest.h>

#include <contrib/Eigen/DLPack>
#include <examples/pytorch/row_norms.cu>

namespace test {
namespace {

using Eigen::contrib::fromDLPack;
using Eigen::contrib::toDLPack;
using testing::ElementsAre;
using ByRows = Eigen::Tensor<float, 2, Eigen::RowMajor>;
using ByColumns = Eigen::Tensor<float, 2>;
using Extents = std::vector<std::int64_t>;

constexpr DLDeviceType kGpu = EIGEN_GPU_WITH_HIP ? kDLROCM : kDLCUDA;

class DLPack : public GpuTest {
 protected:
  DLPack() { numbers.setValues({0, 3, 4, 5, 12, 8, 15}); }

  // Of floats, from the second of `numbers` on. It is valid until the next call.
  DLTensor theirs(Extents extents, Extents steps = {}) {
    shape = std::move(extents);
    strides = std::move(steps);
    return {numbers.data(),    {kGpu, 0},    static_cast<int>(shape.size()),
            {kDLFloat, 32, 1}, shape.data(), strides.empty() ? nullptr : strides.data(),
            sizeof(float)};
  }

  template <typename Plain>
  std::string refusalOf(const DLTensor& tensor) {
    const auto view = fromDLPack<Plain>(gpu, tensor);
    EXPECT_EQ(view.data(), nullptr);
    EXPECT_EQ(view.size(), 0);
    return takeReport().what();
  }

  Eigen::contrib::GpuTensor<float, 1> numbers{gpu, 7};
  Extents shape, strides;
};

TEST_F(DLPack, ImportsBothLayoutsWithoutACopy) {
  const auto rows = fromDLPack<ByRows>(gpu, theirs({2, 3}));
  EXPECT_EQ(rows.data(), numbers.data() + 1);
  EXPECT_EQ((Eigen::contrib::GpuTensor<float, 2, Eigen::RowMajor>(gpu, rows).toHost()(1, 0)), 12);
  const auto columns = fromDLPack<ByColumns>(gpu, theirs({2, 3}, {1, 2}));
  EXPECT_EQ((Eigen::contrib::GpuTensor<float, 2>(gpu, columns).toHost()(1, 0)), 4);

  EXPECT_EQ(fromDLPack<ByColumns>(gpu, theirs({1, 6}, {99, 1})).dimension(1), 6);
  EXPECT_EQ(fromDLPack<ByRows>(gpu, theirs({0, 6}, {7, 7})).dimension(1), 6);
  EXPECT_EQ((fromDLPack<Eigen::Tensor<float, 0>>(gpu, theirs({})).data()), numbers.data() + 1);
}

TEST_F(DLPack, RefusesStridesThatItWouldMisread) {
  EXPECT_THAT(refusalOf<ByColumns>(theirs({2, 3})),
              HasSubstr("shape (2, 3) and strides (3, 1) is not dense in ColMajor order: ask for RowMajor"));
  EXPECT_THAT(refusalOf<ByRows>(theirs({2, 3}, {1, 2})), HasSubstr("ask for ColMajor"));
  for (const Extents& steps : {Extents{3, 1}, {4, 2}, {0, 1}, {-2, 1}, {2, -1}}) {
    EXPECT_THAT(refusalOf<ByRows>(theirs({2, 2}, steps)), HasSubstr("make it contiguous"));
  }
}

TEST_F(DLPack, NamesAWrongTypeRankOrDevice) {
  const auto with = [&](auto DLTensor::*member, std::decay_t<decltype(DLTensor{}.*member)> value) {
    DLTensor tensor = theirs({2, 3});
    tensor.*member = value;
    return refusalOf<ByRows>(tensor);
  };
  EXPECT_THAT(with(&DLTensor::dtype, {kDLInt, 32, 1}), HasSubstr("holds int32, but float32 was asked for"));
  EXPECT_THAT(with(&DLTensor::dtype, {kDLFloat, 64, 1}), HasSubstr("holds float64"));
  EXPECT_THAT(with(&DLTensor::dtype, {kDLFloat, 32, 4}), HasSubstr("holds float32x4"));
  EXPECT_THAT(with(&DLTensor::dtype, {10, 8, 1}), HasSubstr("holds type 10 of 8 bits"));
  EXPECT_THAT(with(&DLTensor::ndim, 1), HasSubstr("has rank 1, but rank 2"));
  EXPECT_THAT(with(&DLTensor::device, {kDLCPU, 0}), HasSubstr("is on the CPU"));
  EXPECT_THAT(with(&DLTensor::device, {kGpu, 1}), testing::ContainsRegex("GPU 1, but the GpuDevice is on .* GPU 0"));
  EXPECT_THAT(with(&DLTensor::device, {kGpu == kDLCUDA ? kDLROCM : kDLCUDA, 0}), HasSubstr("GPU 0, but"));
  EXPECT_THAT(with(&DLTensor::shape, nullptr), HasSubstr("null shape"));
  EXPECT_THAT(with(&DLTensor::data, nullptr), HasSubstr("null data"));
  EXPECT_THAT(refusalOf<ByRows>(theirs({2, -3})), HasSubstr("(2, -3) has a negative extent"));
  EXPECT_THAT((refusalOf<Eigen::Tensor<float, 2, Eigen::RowMajor, int>>(theirs({65536, 65536}))),
              HasSubstr("too large for the index type"));
}

TEST(DLPackTypes, AreThoseOfTheStandard) {
  const auto numbersOf = [](auto scalar) {
    const DLDataType type = Eigen::internal::gpu::dataTypeOf<decltype(scalar)>();
    return std::vector<int>{type.code, type.bits};
  };
  EXPECT_THAT(numbersOf(std::int16_t()), ElementsAre(0, 16));
  EXPECT_THAT(numbersOf(std::uint8_t()), ElementsAre(1, 8));
  EXPECT_THAT(numbersOf(Eigen::half()), ElementsAre(2, 16));
  EXPECT_THAT(numbersOf(Eigen::bfloat16()), ElementsAre(4, 16));
  EXPECT_THAT(numbersOf(std::complex<double>()), ElementsAre(5, 128));
  EXPECT_THAT(numbersOf(false), ElementsAre(6, 8));
}

TEST_F(DLPack, GivesAwayAGpuTensor) {
  Eigen::contrib::GpuTensor<double, 3> x(gpu, 2, 3, 4);
  const double* memory = x.data();
  DLManagedTensor* given = toDLPack(std::move(x));
  ASSERT_NE(given, nullptr);
  const DLTensor& tensor = given->dl_tensor;
  EXPECT_EQ(tensor.data, memory);
  EXPECT_EQ(tensor.byte_offset, 0U);
  EXPECT_EQ(tensor.device.device_type, kGpu);
  EXPECT_EQ(tensor.dtype.bits, 64);
  EXPECT_THAT(Extents(tensor.shape, tensor.shape + tensor.ndim), ElementsAre(2, 3, 4));
  EXPECT_THAT(Extents(tensor.strides, tensor.strides + tensor.ndim), ElementsAre(1, 2, 6));
#if defined(EIGEN_GPU_EMULATOR)
  cudaDeviceSynchronize();
  const std::int64_t live = Eigen::emulator::counters().live_allocations;
#endif
  given->deleter(given);
#if defined(EIGEN_GPU_EMULATOR)
  gpu.synchronize();
  EXPECT_EQ(Eigen::emulator::counters().live_allocations, live - 1);
#endif
}

TEST_F(DLPack, LendsAViewAndSaysWhereItsMemoryIs) {
  Eigen::contrib::PinnedBuffer<float> pinned(6);
  DLManagedTensor* lent = toDLPack(gpu, Eigen::TensorMap<ByRows>(pinned.data(), 2, 3));
  ASSERT_NE(lent, nullptr);
  EXPECT_EQ(lent->dl_tensor.device.device_type, EIGEN_GPU_WITH_HIP ? kDLROCMHost : kDLCUDAHost);
  EXPECT_EQ(lent->dl_tensor.strides[0], 3);
  EXPECT_EQ(fromDLPack<ByRows>(gpu, lent->dl_tensor).data(), pinned.data());
  lent->deleter(lent);

  float pageable[6];
  EXPECT_EQ(toDLPack(gpu, Eigen::TensorMap<ByRows>(pageable, 2, 3)), nullptr);
  EXPECT_THAT(takeReport().what(), HasSubstr("not in device, managed or pinned memory"));
}

TEST_F(DLPack, ThePyTorchExampleThrowsForABadRowAndThenStillWorks) {
  Eigen::contrib::GpuTensor<std::int64_t, 1> rows(gpu, 2);
  Eigen::contrib::GpuTensor<float, 1> norms(gpu, 2);
  DLManagedTensor* shared_rows = toDLPack(gpu, rows.view());
  DLManagedTensor* shared_norms = toDLPack(gpu, norms.view());
  const auto run = [&] { rowNorms(handle, theirs({3, 2}), shared_rows->dl_tensor, shared_norms->dl_tensor); };

  throwGpuErrors();
  rows.setValues({1, 3});
  EXPECT_THAT(run, testing::ThrowsMessage<GpuError>(HasSubstr("device assertion failed")));
  rows.setValues({2, 0});
  run();
  EXPECT_FLOAT_EQ(norms.toHost()(0), 17);
  EXPECT_FLOAT_EQ(norms.toHost()(1), 5);
  shared_rows->deleter(shared_rows);
  shared_norms->deleter(shared_norms);
}

}  // namespace
}  // namespace test
