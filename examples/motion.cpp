// SPDX-License-Identifier: MIT
/*
 * Counts the bytes that change from each frame to the next, holding both without a copy.
 *
 *	c++ motion.cpp $(pkg-config --cflags --libs camring) -o motion
 *	./motion front
 */
#include <camring.h>

#include <functional>
#include <iostream>
#include <memory>
#include <numeric>
#include <stdexcept>

// A frame keeps its stream open, and any thread may drop it.
using Frame = std::shared_ptr<const camring_frame>;

class Stream
{
public:
	explicit Stream(const char *name)
	{
		camring_options options{};
		camring *opened;

		options.mode = CAMRING_EVERY;
		options.holds = 2;
		check(camring_open(name, &options, &opened));
		ring.reset(opened, camring_close);
	}

	Frame next()
	{
		const camring_frame *frame;
		auto owner = ring;

		check(camring_acquire(ring.get(), 10000, &frame));
		return Frame(frame,
			     [owner](const camring_frame *f) { camring_release(owner.get(), f); });
	}

private:
	static void check(int err)
	{
		if (err < 0)
			throw std::runtime_error(camring_last_error());
	}

	std::shared_ptr<camring> ring;
};

static size_t count_changes(const camring_frame &before, const camring_frame &after)
{
	auto a = static_cast<const uint8_t *>(before.data),
	     b = static_cast<const uint8_t *>(after.data);

	if (!a || !b)
		throw std::runtime_error("this example reads streams in host memory");
	if (before.size != after.size)
		return after.size;
	return std::inner_product(a, a + before.size, b, size_t(0), std::plus<size_t>(),
				  std::not_equal_to<uint8_t>());
}

int main(int argc, char **argv)
{
	try {
		Stream stream(argc > 1 ? argv[1] : "front");
		Frame before = stream.next();

		for (int i = 0; i < 10; i++) {
			Frame after = stream.next();

			std::cout << "frame " << after->sequence << ": "
				  << count_changes(*before, *after) << " bytes changed\n";
			before = after;
		}
	} catch (const std::runtime_error &error) {
		std::cerr << error.what() << '\n';
		return 1;
	}
}
