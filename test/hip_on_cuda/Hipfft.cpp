// The calls that the library makes of hipFFT, answered by cuFFT. They number all alike, but HIP's plan is a pointer.
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <cstddef>

namespace {

struct Plan {
  cufftHandle handle;
  cudaStream_t stream;
};

Plan& planOf(void* plan) { return *static_cast<Plan*>(plan); }

// hipFFT may use the input of a transform into other memory as scratch space, so this one does.
template <typename Complex>
int spoilInput(cufftResult status, const Plan& plan, Complex* from, const Complex* to) {
  if (status != CUFFT_SUCCESS || from == to) return status;
  return cudaMemsetAsync(from, 0xff, sizeof(Complex), plan.stream) == cudaSuccess ? status : CUFFT_EXEC_FAILED;
}

}  // namespace

extern "C" {

int hipfftCreate(void** plan) {
  cufftHandle handle = 0;
  const cufftResult status = cufftCreate(&handle);
  if (status == CUFFT_SUCCESS) *plan = new Plan{handle, nullptr};
  return status;
}

int hipfftDestroy(void* plan) {
  const cufftResult status = cufftDestroy(planOf(plan).handle);
  delete &planOf(plan);
  return status;
}

int hipfftSetAutoAllocation(void* plan, int allocates) {
  return cufftSetAutoAllocation(planOf(plan).handle, allocates);
}
int hipfftSetWorkArea(void* plan, void* memory) { return cufftSetWorkArea(planOf(plan).handle, memory); }

int hipfftSetStream(void* plan, cudaStream_t stream) {
  planOf(plan).stream = stream;
  return cufftSetStream(planOf(plan).handle, stream);
}

int hipfftMakePlanMany64(void* plan, int rank, long long* lengths, long long* in_extents, long long in_stride,
                         long long in_distance, long long* out_extents, long long out_stride, long long out_distance,
                         cufftType type, long long batch, std::size_t* workspace_bytes) {
  return cufftMakePlanMany64(planOf(plan).handle, rank, lengths, in_extents, in_stride, in_distance, out_extents,
                             out_stride, out_distance, type, batch, workspace_bytes);
}

int hipfftExecC2C(void* plan, cufftComplex* from, cufftComplex* to, int sign) {
  return spoilInput(cufftExecC2C(planOf(plan).handle, from, to, sign), planOf(plan), from, to);
}

int hipfftExecZ2Z(void* plan, cufftDoubleComplex* from, cufftDoubleComplex* to, int sign) {
  return spoilInput(cufftExecZ2Z(planOf(plan).handle, from, to, sign), planOf(plan), from, to);
}

}  // extern "C"
