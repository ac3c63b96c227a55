// Builds only if the package has found NCCL's header and its library.
#include <nccl.h>

int main() {
  int version = 0;
  return ncclGetVersion(&version) == ncclSuccess && version == NCCL_VERSION_CODE ? 0 : 1;
}
