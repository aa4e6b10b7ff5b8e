/* SPDX-License-Identifier: MIT */
/* The 3x3 matrices from which a stream's geometry is composed. */
#pragma once

#include <math.h>

/* Maps points (x, y, 1). */
struct matrix {
	double at[3][3];
};

/* @inner, and then @outer. */
static inline struct matrix after(struct matrix outer, struct matrix inner)
{
	struct matrix product = {};

	for (int i = 0; i < 27; i++)
		product.at[i / 9][i / 3 % 3] += outer.at[i / 9][i % 3] * inner.at[i % 3][i / 3 % 3];
	return product;
}

static inline struct matrix scale_and_move(double x_scale, double y_scale, double x, double y)
{
	return (struct matrix){ { { x_scale, 0, x }, { 0, y_scale, y }, { 0, 0, 1 } } };
}

static inline double row_at(const struct matrix *m, int row, double x, double y)
{
	return m->at[row][0] * x + m->at[row][1] * y + m->at[row][2];
}

static inline double determinant_of(const struct matrix *m)
{
	double sum = 0;

	for (int i = 0; i < 3; i++)
		sum += m->at[0][i] * (m->at[1][(i + 1) % 3] * m->at[2][(i + 2) % 3] -
				      m->at[1][(i + 2) % 3] * m->at[2][(i + 1) % 3]);
	return sum;
}

static inline bool invert(const struct matrix *m, struct matrix *inverse)
{
	double determinant = determinant_of(m), magnitude = 0;

	for (int i = 0; i < 9; i++) {
		int r1 = (i / 3 + 1) % 3, r2 = (i / 3 + 2) % 3, c1 = (i + 1) % 3, c2 = (i + 2) % 3;
		double plus = m->at[r1][c1] * m->at[r2][c2], minus = m->at[r1][c2] * m->at[r2][c1];

		inverse->at[i % 3][i / 3] = plus - minus;
		if (i < 3)
			magnitude += fabs(m->at[0][i]) * (fabs(plus) + fabs(minus));
	}
	for (int i = 0; i < 9; i++)
		inverse->at[i / 3][i % 3] /= determinant;
	return fabs(determinant) > 1e-10 * magnitude;
}
