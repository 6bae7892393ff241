// Classes, containers and lambdas. A loop marked "whole" is modelled with all that is in it.
// Also build with: -DWIDTH=5
#include <algorithm>
#include <array>
#include <cassert>
#include <complex>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <stdio.h>
#include <vector>

enum { SIZE = 4096 };
static struct {
  double x[3][SIZE];
  int k[SIZE];
} all;

#ifndef WIDTH
#define WIDTH 8
#endif

using Row = std::vector<double>;

class Matrix {
public:
  Matrix(int rows, int cols, const double *from)
      : rows_(rows), cols_(cols), cells_(from, from + rows * cols) {}
  int rows() const { return rows_; }
  int cols() const { return cols_; }
  double &operator()(int r, int c) {
    assert(r >= 0 && r < rows_ && c >= 0 && c < cols_);
    return cells_[r * cols_ + c];
  }
  const double &operator()(int r, int c) const { return cells_[r * cols_ + c]; }

private:
  int rows_, cols_;
  Row cells_;
};

int private_cells(int n, double *a, const double *b) {
  const Matrix from(n, n, b);
  Matrix to(n, n, a);
  for (int r = 0; r < to.rows(); r++) // whole
    for (int c = 0; c < to.cols(); c++)
      to(r, c) += from(c, r);
  return n > 0 ? static_cast<int>(8 * to(n - 1, n / 2)) : 0;
}

class Sealed {
public:
  explicit Sealed(double *cells) : cells_(cells) {}
  void add(int at, double value) { cells_[at] += value; }

private:
  double *cells_;
};

int no_getter(int n, Sealed to) {
  for (int i = 0; i < n; i++) // refused: only returns `cells_`
    to.add(i, i);
  return 0;
}

template <int Width>
struct Strided {
  double *cells;
  double &at(int r, int c) const { return cells[r * Width + c]; }
};

int stride_in_the_type(int n, const Strided<WIDTH> &view) {
  const auto &same = view;
  for (int r = 0; r < n; r++) // whole
    for (int c = 0; c < 4; c++)
      same.at(r, c) += r;
  return 0;
}

struct Base {
  double gain = 2;
  double amplified(double x) const { return x * gain; }
};
struct Derived : Base {
  double gain = 3;
};

int hidden_member(int n, double *a, const Derived &d) {
  for (int i = 0; i < n; i++) // refused: `gain` is hidden
    a[i] = d.amplified(a[i]) + d.gain;
  return 0;
}

struct Vec {
  double x, y;
  Vec(double x, double y) : x(x), y(y) {}
  Vec operator+(const Vec &o) const { return Vec(x + o.y, y + o.x); }
};

int constructors(int n, double *a) {
  std::vector<Vec> v(n + 1, Vec(1, 2));
  for (int i = 0; i < n; i++) // whole
    v[i + 1] = v[i] + Vec(a[i], i) + v[i + 1];
  return static_cast<int>(v.back().x);
}

int library_calls(int n, double *a, double *b, const int *k) {
  for (int i = 0; i < n; i++) { // whole
    std::swap(a[i], b[i]);
    a[i] = std::min({a[i], b[i], std::clamp(b[i + 1], -1.0, 1.0)});
    b[i] += std::accumulate(k + i, k + i + std::max(n / 4, 2), 0);
    std::fill_n(a + 100 + 4 * i, 4, a[i]);
  }
  return 0;
}

int iterators(int n, double *a) {
  Row row(a, a + n);
  std::array<double, WIDTH> weights{1, 2, 3};
  for (auto it = row.begin(); it < row.end(); ++it) // whole
    for (double weight : weights)
      *it += weight;
  std::copy(row.begin(), row.end(), a);
  return 0;
}

int swapped_vectors(int n, double *a, double *b) {
  Row now(a, a + n), next(b, b + n);
  for (int t = 0; t < n % 4; t++) { // whole
    for (std::size_t i = 1; i < now.size(); i++)
      next[i] = now[i - 1] + now[i];
    std::swap(now, next);
  }
  std::copy(now.begin(), now.end(), a);
  return 0;
}

int ragged_rows(int n, double *a, int extra) {
  std::vector<Row> rows(n, Row(n, 1.5));
  if (n > 2)
    rows[2].resize(n + extra, 4);
  for (std::size_t r = 0; r < rows.size(); r++) // whole
    for (double each : rows[r])
      a[r] += each;
  return 0;
}

struct Buffer {
  std::unique_ptr<double[]> cells;
  std::shared_ptr<Vec> offset;
};

int smart_pointers(int n, double *a) {
  const Buffer buffer{std::make_unique<double[]>(n + 1), std::make_shared<Vec>(2, 3)};
  for (int i = 0; i < n; i++) // whole
    buffer.cells[i] = a[i] * buffer.offset->x + (*buffer.offset).y;
  std::copy_n(buffer.cells.get(), n, a);
  return 0;
}

static std::pair<double, double> sumAndGap(double a, double b) { return {a + b, a - b}; }

int structured_bindings(int n, double *a, double *b) {
  const auto [first, end] = std::pair(1, n);
  for (int i = first; i < end; i++) { // whole
    const auto [sum, gap] = sumAndGap(a[i], b[i]);
    const auto [x, y] = Vec(sum, gap);
    a[i] = x;
    b[i] = y;
  }
  return 0;
}

struct Options {
  double gain;
};

int checked_before_use(int n, double *a, const Options *options) try {
  for (int i = 0; i < n; i++) { // whole
    if (!options)
      throw std::invalid_argument("options");
    a[i] *= options->gain;
  }
  return 0;
} catch (const std::invalid_argument &) {
  return -1;
}

int read_by_a_handler(int n, double *a) {
  int i = -1;
  try {
    for (i = 0; i < n; i++) // whole
      a[i] += 1;
    i = Row(3).at(n) > 0;
  } catch (const std::out_of_range &) {
    return i;
  }
  return 0;
}

int stale_capture(int n, double *a) {
  double gain = 2;
  const auto amplified = [gain](double x) { return x * gain; };
  gain = 3;
  for (int i = 0; i < n; i++) // refused: holds a copy of `gain`
    a[i] = amplified(a[i]) + gain;
  return 0;
}

int inside_a_lambda(int n, double *a, const double *b) {
  int count = 0;
  const auto work = [&](int row) {
    for (int i = 0; i < n; i++) { // whole
      const auto plusOld = [old = a[i]](double x) { return x + old; };
      a[i] = b[row * n + i];
      a[i + n] = plusOld(a[i]);
      count += a[i] > 0;
    }
  };
  work(1);
  return count;
}

int complex_numbers(int n, double *a, const double *b) {
  auto *z = reinterpret_cast<std::complex<double> *>(a);
  for (int i = 0; i < n; i++) // whole
    for (int j = 0; j < n; j++)
      z[i] += std::conj(z[n + j]) * std::complex<double>(b[j], -b[i]) + z[n + i].real();
  return 0;
}

static void show(const char *name, long long extra) {
  unsigned long long hash = 14695981039346656037ULL;
  const unsigned char *bytes = reinterpret_cast<const unsigned char *>(&all);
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
  const Options options{1.5};
  RUN(private_cells(n, a, b));
  RUN(no_getter(n, Sealed(a)));
  RUN(stride_in_the_type(n, {a}));
  RUN(hidden_member(n, a, Derived()));
  RUN(constructors(n, a));
  RUN(library_calls(n, a, b, all.k));
  RUN(iterators(n, a));
  RUN(swapped_vectors(n, a, b));
  RUN(ragged_rows(n, a, 0));
  RUN(ragged_rows(n, a, 2));
  RUN(smart_pointers(n, a));
  RUN(structured_bindings(n, a, b));
  RUN(checked_before_use(n, a, &options));
  RUN(checked_before_use(n, a, nullptr));
  RUN(read_by_a_handler(n, a));
  RUN(stale_capture(n, a));
  RUN(inside_a_lambda(n, a, b));
  RUN(complex_numbers(n, a, b));
}

int main() {
  show("start", 0);
  run(0, all.x[0], all.x[1]);
  run(1, all.x[0], all.x[1]);
  run(37, all.x[0], all.x[1]);
  run(35, all.x[0], all.x[0] + 4);
}
