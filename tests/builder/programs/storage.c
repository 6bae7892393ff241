// Structs, local arrays, casts and calls. A loop marked "whole" is modelled with all that is in it.
// Also build with: -DBINS=7 -DTRACE=1
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 4096 };
static struct {
  double x[3][SIZE];
  int k[SIZE];
} all;

#ifndef BINS
#define BINS 4
#endif
#ifndef TRACE
#define TRACE 0
#endif

typedef struct {
  int rows, cols;
  double total;
  double *cells;
} grid;

int total_beside_bounds(grid *g) {
  for (int r = 0; r < g->rows; r++) // whole
    for (int c = 0; c < g->cols; c++)
      g->total += g->cells[r * g->cols + c];
  return (int)g->total;
}

int optional_struct(int n, double *a, const grid *g) {
  for (int i = 0; i < n; i++) // whole
    if (g)
      a[i] += g->cells[i] * g->total;
  return 0;
}

int struct_behind_data(int n, double *a, const grid *g) {
  for (int i = 0; i < n; i++) // whole
    if (a[i] > 100)
      a[i] = g->total;
  return 0;
}

static double cell_of(grid g, int r, int c) {
  if (r < 0 || c < 0 || r >= g.rows || c >= g.cols)
    return 0;
  return g.cells[r * g.cols + c];
}

int struct_by_value(grid g, double *a) {
  for (int r = 0; r < g.rows; r++) // whole
    for (int c = 0; c < g.cols; c++)
      a[r * g.cols + c] = cell_of(g, r - 1, c) + cell_of(g, r, c + 1);
  return 0;
}

typedef struct {
  double x, y;
} point;

static point turned(point p) { return (point){-p.y, p.x}; }

int struct_reads_itself(int n, point *p) {
  for (int i = 0; i < n; i++) // whole
    p[i] = turned(p[i]);
  return 0;
}

int scratch_array(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++) { // whole
    double bins[BINS] = {0};
    for (int j = 0; j < n; j++)
      for (int k = 0; k < BINS; k++)
        bins[k] += b[i * n + j + k];
    a[i] = bins[0] - bins[BINS - 1];
    if (TRACE)
      printf("%d\n", i);
  }
  return 0;
}

int cleared_rows(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++) { // whole
    memset(a + i * n, 0, n * sizeof *a);
    for (int j = 1; j < n; j++)
      a[i * n + j] += b[j];
    memcpy(&a[2000], &a[i * n], sizeof(double) * n);
  }
  return 0;
}

int pointer_across_rows(int n, double a[][8]) {
  for (int i = 0; i < n; i++) { // whole
    double *row = a[i];
    for (int j = 0; j < n % 12; j++)
      row[j] += a[i + 1][0];
  }
  return 0;
}

int untyped(int n, void *a, const void *b) {
  for (int i = 0; i < n; i++) // whole
    ((double *)a)[i] += ((const unsigned char *)b)[8 * i + 7];
  return 0;
}

int complex_numbers(int n, double complex *a, const double complex *b) {
  for (int i = 0; i < n; i++) // whole
    for (int j = 0; j < n; j++)
      a[i] += conj(b[j]) * b[i] * 0.5 + creal(b[j]) * I;
  return 0;
}

static double first_of(double a, double b) {
  (void)b;
  return a;
}

int unused_result_sets_errno(int n, double *a) {
  errno = 0;
  for (int i = 0; i < n; i++) // whole
    a[i] = first_of(a[i] + 1, sqrt(a[i]));
  return errno;
}

static int scale = 3;
static double scaled(double x) { return x * scale; }

int hidden_global(int n, double *a) {
  int scale = n;
  for (int i = 0; i < n; i++) // refused: cannot be named above the nest
    a[i] = scaled(a[i]) + scale;
  return 0;
}

int unions(int n, double *a) {
  for (int i = 0; i < n; i++) { // refused: union
    union {
      double real;
      long long bits;
    } pun;
    pun.real = a[i];
    a[i] = (double)(pun.bits >> 60);
  }
  return 0;
}

int only_copies(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++) // refused: only copies
    memcpy(a + i * n, b + 3000, n * sizeof *a);
  return 0;
}

static void show(const char *name, long long extra) {
  unsigned long long hash = 14695981039346656037ULL;
  const unsigned char *bytes = (const unsigned char *)&all;
  for (size_t at = 0; at < sizeof all; at++)
    hash = (hash ^ bytes[at]) * 1099511628211ULL;
  printf("%s %llx %lld\n", name, hash, extra);
  for (int at = 0; at < 3 * SIZE; at++) {
    all.x[at / SIZE][at % SIZE] = (at * 37 % 101 - 50) / 8.0;
    all.k[at % SIZE] = at % SIZE * 29 % 47;
  }
}

#define RUN(call) show(#call, call)

static void run(int n, double *a, double *b) {
  grid g = {n, n, 0.5, b};
  RUN(total_beside_bounds(&g));
  RUN(optional_struct(n, a, &g));
  RUN(optional_struct(n, a, NULL));
  RUN(struct_behind_data(n, a, NULL));
  RUN(struct_by_value(g, a));
  RUN(struct_reads_itself(n, (point *)a));
  RUN(scratch_array(n, a, b));
  RUN(cleared_rows(n, a, b));
  RUN(pointer_across_rows(n, (double (*)[8])a));
  RUN(untyped(n, a, b));
  RUN(complex_numbers(n, (double complex *)a, (double complex *)all.x[2]));
  RUN(unused_result_sets_errno(n, a));
  RUN(hidden_global(n, a));
  RUN(unions(n, a));
  RUN(only_copies(n, a, b));
}

int main(void) {
  show("start", 0);
  run(0, all.x[0], all.x[1]);
  run(1, all.x[0], all.x[1]);
  run(37, all.x[0], all.x[1]);
  run(35, all.x[0], all.x[0] + 4);
  return 0;
}
