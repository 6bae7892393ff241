/* Holds each rewritten kernel to the same loops in long double, and prints the kernel and the
   case of each miss. */
#include <math.h>
#include <stdio.h>

#define NAMED(name) name
#include "rewritten.c"
typedef T Element;

#undef T
#undef NAMED
#define T long double
#define NAMED(name) exact_##name
#include "products.c"

#define KERNELS(X)                                                                                 \
  X(plain) X(scaled) X(hoisted) X(by_columns) X(layer) X(batch_inside) X(declared_rows) X(lower)   \
  X(upper) X(outer) X(matvec) X(matvec_transposed) X(dot) X(tiled)

enum { size = 10000 };
static Element a[size], b[size], c[size];
static long double exact_a[size], exact_b[size], exact_c[size];

struct Case {
  int m, n, k, ld;
  Element alpha, beta;
  /* Which array is all NaN, and whether the output is also the first input. */
  char poisoned;
  int aliases;
};

static const struct Case cases[] = {
    {37, 29, 51, 64, 1.5, 0.5, 0, 0},  {37, 29, 51, 64, 1.5, 0, 'c', 0},
    {37, 29, 51, 64, 0, 0.5, 'a', 0},  {37, 29, 51, 20, 1.5, 0.5, 0, 0},
    {37, 29, 51, 0, 1.5, 0.5, 0, 0},   {37, 29, 0, 64, 1.5, 0.5, 0, 0},
    {0, 29, 51, 64, 1.5, 0.5, 0, 0},   {1, 40, 50, 50, -1, 1, 0, 0},
    {40, 40, 1, 40, 1.5, 0.5, 0, 0},   {3, 2, 4, 5, 1.5, 0.5, 0, 0},
    {37, 29, 51, 64, 1.5, 0.5, 0, 1}};

/* Values are at most 1 in size; where results feed later terms, small enough to stay so. */
static void fill(const struct Case *with) {
  unsigned seed = 1;
  int at;
  for (at = 0; at < 3 * size; at++) {
    Element *array = at < size ? a : at < 2 * size ? b : c;
    seed = seed * 1103515245u + 12345u;
    array[at % size] = (Element)((seed >> 8) / 8388608.0 - 1) / (with->aliases ? 16 : 1);
    if (with->poisoned == "abc"[at / size])
      array[at % size] = (Element)NAN;
  }
  for (at = 0; at < size; at++)
    exact_a[at] = a[at], exact_b[at] = b[at], exact_c[at] = c[at];
}

/* A sum of k products is within (k + 2) epsilon of the sum of the terms' sizes, in any order. */
static int isClose(const struct Case *with) {
  const int terms = with->k > with->m ? with->k : with->m;
  const long double epsilon = sizeof(Element) == 4 ? __FLT_EPSILON__ : __DBL_EPSILON__;
  const long double bound = (terms + 2) * epsilon * (1.5L * terms + 1);
  int at;
  for (at = 0; at < size; at++)
    if (isnan(exact_c[at]) ? !isnan(c[at]) : !(fabsl(c[at] - exact_c[at]) <= bound))
      return 0;
  return 1;
}

int main(void) {
  const struct Case *with;
  for (with = cases; with < cases + sizeof cases / sizeof *cases; with++) {
#define RUN(name)                                                                                  \
  fill(with);                                                                                      \
  name(with->m, with->n, with->k, with->ld, with->alpha, with->beta, with->aliases ? c : a, b, c); \
  exact_##name(with->m, with->n, with->k, with->ld, with->alpha, with->beta,                       \
               with->aliases ? exact_c : exact_a, exact_b, exact_c);                               \
  if (!isClose(with))                                                                              \
    printf("%s %d\n", #name, (int)(with - cases));
    KERNELS(RUN)
  }
  return 0;
}
