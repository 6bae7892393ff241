// Takes a size and a number of rounds. Prints the shortest times of matmul and of dgemm, in ns.
#include "driver.h"

#include <cblas.h>

void matmul(int rows, int cols, int inner, const double *a, const double *b, double *c);

static int64_t shorter(int64_t a, int64_t b) { return a < b ? a : b; }

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  const int n = atoi(argv[1]);
  const size_t count = (size_t)n * n;
  bench.rng = 1;
  const double *a = random_f64(count, -1, 1);
  const double *b = random_f64(count, -1, 1);
  double *c = random_f64(count, -1, 1);

  int64_t ours = INT64_MAX, blas = INT64_MAX;
  for (int rounds = atoi(argv[2]); rounds > 0; rounds--) {
    const int64_t start = now_ns();
    matmul(n, n, n, a, b, c);
    const int64_t middle = now_ns();
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
    blas = shorter(blas, now_ns() - middle);
    ours = shorter(ours, middle - start);
  }
  printf("%" PRId64 " %" PRId64 "\n", ours, blas);
  return 0;
}
