// SPDX-License-Identifier: MIT
#include "tools/common.h"

#include <error.h>
#include <stdlib.h>

#include "settings/values.h"
#include "tools/census.h"

void *or_exit(void *allocated)
{
	if (allocated)
		return allocated;
	error(0, 0, "out of memory");
	exit(EXIT_FAILURE);
}

double option_number(struct argp_state *state, const char *option, const char *text, double least,
		     double most)
{
	const struct setting bounds = { .min = least, .max = most };
	double number = 0;

	if (!parse_real(&bounds, text, &number))
		argp_error(state, "%s takes a number from %g to %g, not '%s'", option, least, most,
			   text);
	return number;
}

uint32_t option_count(struct argp_state *state, const char *option, const char *text)
{
	const struct setting bounds = { .min = 1, .max = UINT32_MAX };
	uint32_t count = 0;

	if (!parse_count(&bounds, text, &count))
		argp_error(state, "%s takes a whole number from 1 to %u, not '%s'", option,
			   UINT32_MAX, text);
	return count;
}

int fetch_pixels(struct camring *ring, const struct camring_frame *held,
		 struct camring_frame *frame, void **buffer)
{
	*frame = *held;
	if (held->data)
		return 0;
	frame->data = *buffer = or_exit(realloc(*buffer, held->size));

	int err = camring_frame_copy(ring, held, *buffer);

	if (err < 0)
		error(0, 0, "%s", camring_last_error());
	return err;
}

void complain_of_silence(const char *name, enum camring_state state, const char *consequence)
{
	CAMRING_AUTO(census) *census = census_of(name);
	const struct ring_status *status = census->streams[0].status;
	const char *problem = status ? status->notes.problem : "";

	error(0, 0, "%s is %s%s%s%s; %s", name, camring_state_name(state), *problem ? " (" : "",
	      problem, *problem ? ")" : "", consequence);
}
