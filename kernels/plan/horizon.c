// SPDX-License-Identifier: MIT
#include "plan/horizon.h"

#define SURVEY_SIDE 64 /* points */

/* -1 where it shows none of the input; otherwise whether the point's weight has the sign @upright.
 */
static int side_shown(const struct matrix *map, double upright, struct point at, struct size input)
{
	double weight = row_at(map, 2, at.x, at.y);
	double x = row_at(map, 0, at.x, at.y) / weight, y = row_at(map, 1, at.x, at.y) / weight;

	return x >= 0 && x < input.width && y >= 0 && y < input.height ? weight * upright > 0 : -1;
}

struct point middle_of_picture(const struct matrix *map, double upright, struct size output,
			       struct size input)
{
	struct point middle = { (float)output.width / 2 - 0.5f, (float)output.height / 2 - 0.5f };
	struct point sum[2] = {};
	float count[2] = {};

	if (side_shown(map, upright, middle, input) == 1)
		return middle;
	for (int row = 0; row < SURVEY_SIDE; row++) {
		for (int column = 0; column < SURVEY_SIDE; column++) {
			struct point at = { (float)(column * output.width) / SURVEY_SIDE,
					    (float)(row * output.height) / SURVEY_SIDE };
			int side = side_shown(map, upright, at, input);

			if (side < 0)
				continue;
			sum[side] = (struct point){ sum[side].x + at.x, sum[side].y + at.y };
			count[side]++;
		}
	}

	int side = count[1] > 0;

	return count[side] > 0
		       ? (struct point){ sum[side].x / count[side], sum[side].y / count[side] }
		       : middle;
}
