/* Products in many spellings, of elements of type T. */
#define KERNEL(name)                                                                               \
  void NAMED(name)(int m, int n, int k, int ld, T alpha, T beta, const T *a, const T *b, T *c)
#define UNUSED (void)m, (void)n, (void)k, (void)ld, (void)alpha, (void)beta, (void)b

KERNEL(plain) {
  int i, j, p;
  UNUSED;
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (p = 0; p < k; p++)
        c[i * n + j] += a[i * k + p] * b[p * n + j];
}

KERNEL(scaled) {
  int i, j, p;
  UNUSED;
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++) {
      T sum = 0;
      for (p = 0; p < k; p++)
        sum += a[i * ld + p] * b[j * ld + p];
      c[i * ld + j] = alpha * sum + beta * c[i * ld + j];
    }
}

KERNEL(hoisted) {
  int i, j, p;
  UNUSED;
  for (i = 0; i < m; i++) {
    for (j = 0; j < n; j++)
      c[i * n + j] *= beta;
    for (p = 0; p < k; p++) {
      const T factor = alpha * a[p * m + i];
      for (j = 0; j < n; j++)
        c[i * n + j] -= factor * b[p * n + j];
    }
  }
}

KERNEL(by_columns) {
  int i, j, p;
  UNUSED;
  for (i = m; i >= 1; i--)
    for (j = 1; j <= n; j++) {
      c[i - 1 + (j - 1) * ld] = 0;
      for (p = 1; p <= k; p++)
        c[i - 1 + (j - 1) * ld] += a[i - 1 + (p - 1) * ld] * b[p - 1 + (j - 1) * ld];
    }
}

KERNEL(layer) {
  int s, i, j, p;
  UNUSED;
  for (s = 0; s < 2; s++)
    for (i = 0; i < m; i++)
      for (j = 0; j < n; j++) {
        T z = b[j];
        for (p = 0; p < k; p++)
          z += a[(s * m + i) * k + p] * b[j * k + p];
        if (z < 0)
          z = 0;
        c[(s * m + i) * n + j] = z;
      }
}

KERNEL(batch_inside) {
  int s, i, j, p;
  UNUSED;
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (s = 0; s < 2; s++) {
        T sum = 0;
        for (p = 0; p < k; p++)
          sum += a[(s * m + i) * k + p] * b[(s * k + p) * n + j];
        c[(s * m + i) * n + j] = sum;
      }
}

KERNEL(tiled) {
  int first_i, first_p, i, j, p;
  UNUSED;
  for (first_i = 0; first_i < m; first_i += 16)
    for (first_p = 0; first_p < k; first_p += 8)
      for (i = first_i; i < (m < first_i + 16 ? m : first_i + 16); i++)
        for (p = first_p; p < first_p + 8 && p < k; p++)
          for (j = 0; j < n; j++)
            c[i * n + j] += a[i * k + p] * b[p * n + j];
}

static void NAMED(with_rows)(int m, int n, int k, const T (*a)[50], const T (*b)[60], T (*c)[70]) {
  int i, j, p;
  for (p = 0; p < k; p++)
    for (i = 0; i < m; i++)
      for (j = 0; j < n; j++)
        c[i][j] += a[p][i] * b[j][p];
}

KERNEL(declared_rows) {
  UNUSED;
  NAMED(with_rows)(m, n, k, (const T(*)[50])a, (const T(*)[60])b, (T(*)[70])c);
}

KERNEL(lower) {
  int i, j, p;
  UNUSED;
  for (i = 0; i < n; i++)
    for (j = 0; j <= i; j++)
      for (p = 0; p < k; p++)
        c[i * n + j] += alpha * a[i * k + p] * a[j * k + p];
}

KERNEL(upper) {
  int i, j, p;
  UNUSED;
  for (i = 0; i < n; i++)
    for (j = i; j < n; j++) {
      T sum = 0;
      for (p = 0; p < k; p++)
        sum += a[p * n + i] * a[p * n + j];
      c[i * n + j] = sum;
    }
}

KERNEL(outer) {
  int i, j;
  UNUSED;
  for (j = 0; j < 2 * n; j++)
    for (i = 0; i < 4 * m; i++)
      c[i * ld + j] += alpha * a[i] * b[j];
}

KERNEL(matvec) {
  int i, p;
  UNUSED;
  for (i = 0; i < m; i++) {
    T sum = 0;
    for (p = 0; p < k; p++)
      sum += b[p] * a[i * ld + p];
    c[i] = sum;
  }
}

KERNEL(matvec_transposed) {
  int i, p;
  UNUSED;
  for (i = 0; i < m; i++)
    for (p = 0; p < k; p++)
      c[p] += a[i * k + p] * b[i * ld];
}

KERNEL(dot) {
  T sum = beta;
  int p;
  UNUSED;
  for (p = 0; p < k; p++)
    sum += alpha * a[p] * b[p * ld];
  c[0] = sum;
}
