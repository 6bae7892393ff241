// Counters, running variables and jumps. A loop marked "whole" is modelled with all that is in it.
#include <stddef.h>
#include <stdio.h>

enum { SIZE = 4096 };
static struct {
  double x[3][SIZE];
  int k[SIZE];
} all;

int counters_live_on(int n, double *a, const double *b) {
  int i = -3, j = -4, at = 5, last = -1;
  for (i = 0; i < n; i++) // whole
    for (j = n; j > 2; j -= 2) {
      last = i - j;
      a[at++] += b[i + j];
    }
  return ((i * 50 + j) * 50 + last) * 1000 + at;
}

int read_after_goto(int n, double *a) {
  int i = 0;
  for (i = 0; i < n; i++) // whole
    a[i] += 1;
  goto out;
  i = 0;
out:
  return i;
}

int read_by_the_next_round(int n, double *a) {
  int i = 1, total = 0, round = 0;
  do {
    total += i;
    for (i = 0; i < n + round; i++) // whole
      a[i] *= 2;
  } while (++round < 3);
  return total;
}

int remainder_loop(int n, double *a, const double *b) {
  for (int r = 0; r < n; r++) { // whole
    int c = 0;
    for (; c + 1 < n; c += 2)
      a[r * n + c] = b[r * n + c + 1];
    for (; c < n; c++)
      a[r * n + c] = -1;
  }
  return 0;
}

int packed_triangle(int n, double *a, const double *b) {
  int at = 0;
  for (int i = 0; i < n; i++) // whole
    for (int j = 0; j <= i; j++)
      a[at++] = b[i] * b[j];
  return at;
}

int compaction(int n, double *a, const double *b) {
  int count = 0;
  for (int i = 0; i < n; i++) // whole
    if (b[i] > 0)
      a[count++] = b[i];
  return count;
}

int counting_down(int n, double *a, const double *b) {
  size_t i, j;
  for (i = n; i > 0 && i--;) // whole
    for (j = (size_t)n - 1; j != (size_t)-1; j--)
      a[i * n + j] += b[j] * i + a[i * n + j + 1];
  return 0;
}

int wraps_on_leaving(int n, double *a) {
  unsigned left = n;
  for (; left-- > 0;) // whole
    a[left] += left;
  return (int)left;
}

int pointer_loops(int n, double *a, const double *b, const double *end) {
  for (int r = 0; r < n; r++) { // whole
    const double *from = b;
    double *to = a + r * n;
    while (from != end)
      *to++ += *from++;
  }
  return 0;
}

int narrow_counter(int n, double *a) {
  unsigned char phase = 250;
  for (int i = 0; i < n; i++) { // whole
    a[phase] += i;
    phase += 3;
  }
  return phase;
}

int running_bounds(int n, double *a, const double *b) {
  int start = 0;
  for (int r = 0; r < n; r++) { // whole
    for (int at = start; at < start + n; at++)
      a[at] -= b[r];
    start += n;
  }
  return 0;
}

int breaks(int n, double *a, const double *b) {
  int j = 0;
  for (int i = 0; i < n; i++) // whole
    for (j = 0; j < n; j++) {
      if (j > i + 2)
        break;
      a[i * n + j] += b[j];
    }
  return j;
}

int nested_continues(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++) // whole
    for (int j = 0; j < n; j++) {
      int at = i * n + j;
      if (j % 3 == 0) {
        if (b[at] < 0)
          continue;
        at = j * n + i;
      } else if (i == j) {
        continue;
      }
      a[at] = a[at] * 0.5 + b[at];
    }
  return 0;
}

int test_is_overwritten(int n, double *a, double *b) {
  for (int i = 0; i < n; i++) { // whole
    if (a[i] > 0) {
      a[i] = -1;
      b[i] = 2;
    } else {
      b[i] = a[i]--;
    }
    b[i] += a[i] > 0 && (a[i] = 0, 1) ? 3 : 4;
  }
  return 0;
}

int guarded_division(int n, double *a, const int *k) {
  for (int i = 0; i < n; i++) // whole
    if (k[i] > 0 && 1000 / i > 40) {
      a[i] = 1;
      a[i + n] = 2;
    }
  return 0;
}

int index_changes_under_pointer(int n, double *a, int *k) {
  for (int i = 0; i < n; i++) { // whole
    double *cell = a + k[i];
    k[i] = i;
    *cell += cell[k[i]];
  }
  return 0;
}

int chosen_pointer(int n, double *a, double *b) {
  for (int t = 0; t < 3; t++) { // whole
    double *to = t % 2 ? a : b;
    const double *from = t % 2 ? b : a;
    for (int i = 1; i < n; i++)
      to[i] = from[i - 1] + from[i];
  }
  return 0;
}

int swapped(int n, double *a, double *b) {
  double *const first = a, *spare;
  for (int t = 1; t <= n % 5; t++) { // whole
    for (int i = 1; i < n; i++)
      b[i] = a[i - 1] - a[i];
    spare = a;
    a = b;
    b = spare;
  }
  return a == first;
}

int ticket;
int global_runs_along(int n, int *k) {
  for (int i = 0; i < n; i++) // whole
    k[i] = ticket++;
  return ticket;
}

double *pointer_lives_on(int n, double *a) {
  for (int i = 0; i < n; i++) // refused: may be read after it
    *a++ = i;
  return a;
}

int late_break(int n, double *a) {
  for (int i = 0; i < n; i++) { // refused: test for it first
    a[i] = 1;
    if (i > 5)
      break;
  }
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
  RUN(counters_live_on(n, a, b));
  RUN(read_after_goto(n, a));
  RUN(read_by_the_next_round(n, a));
  RUN(remainder_loop(n, a, b));
  RUN(packed_triangle(n, a, b));
  RUN(compaction(n, a, b));
  RUN(counting_down(n, a, b));
  RUN(wraps_on_leaving(n, a));
  RUN(pointer_loops(n, a, b, b + n));
  RUN(narrow_counter(n, a));
  RUN(running_bounds(n, a, b));
  RUN(breaks(n, a, b));
  RUN(nested_continues(n, a, b));
  RUN(test_is_overwritten(n, a, b));
  RUN(guarded_division(n, a, all.k));
  RUN(index_changes_under_pointer(n, a, all.k));
  RUN(chosen_pointer(n, a, b));
  RUN(swapped(n, a, b));
  RUN(global_runs_along(n, all.k));
  RUN(global_runs_along(n > 0, &ticket));
  RUN(pointer_lives_on(n, a) - a);
  RUN(late_break(n, a));
}

int main(void) {
  show("start", 0);
  run(0, all.x[0], all.x[1]);
  run(1, all.x[0], all.x[1]);
  run(37, all.x[0], all.x[1]);
  run(38, all.x[0], all.x[0] + 3);
  return 0;
}
