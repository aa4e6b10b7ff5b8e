// SPDX-License-Identifier: MIT
#ifdef HAVE_ICEORYX
#include <iceoryx_binding_c/log.h>
#include <iceoryx_binding_c/publisher.h>
#include <iceoryx_binding_c/runtime.h>
#include <iceoryx_binding_c/subscriber.h>
#include <iceoryx_binding_c/wait_set.h>

#include "tests/support/support.h"
#include "transport.h"

static iox_pub_t publisher;
static iox_sub_t subscribers[MOST_READERS];
static iox_ws_t wait_sets[MOST_READERS];

static void subscribe(int reader)
{
	static iox_sub_storage_t subscriber_storage[MOST_READERS];
	static iox_ws_storage_t wait_set_storage[MOST_READERS];
	iox_sub_options_t options;

	iox_sub_options_init(&options);
	options.queueCapacity = BACKLOG;
	subscribers[reader] =
		iox_sub_init(&subscriber_storage[reader], "camring", "bench", "frame", &options);
	wait_sets[reader] = iox_ws_init(&wait_set_storage[reader]);
	ck_assert_int_eq(iox_ws_attach_subscriber_state(wait_sets[reader], subscribers[reader],
							SubscriberState_HAS_DATA, 0, NULL),
			 WaitSetResult_SUCCESS);
	WAIT_UNTIL(iox_sub_get_subscription_state(subscribers[reader]) ==
		   SubscribeState_SUBSCRIBED);
}

static void open_all(int readers)
{
	static iox_pub_storage_t storage;
	iox_pub_options_t options;

	iox_set_loglevel(Iceoryx_LogLevel_Error);
	iox_runtime_init("camring-bench");
	iox_pub_options_init(&options);
	publisher = iox_pub_init(&storage, "camring", "bench", "frame", &options);
	for (int reader = 0; reader < readers; reader++)
		subscribe(reader);
	WAIT_UNTIL(iox_pub_has_subscribers(publisher));
}

static void publish(int64_t message)
{
	void *chunk;

	if (iox_pub_loan_chunk(publisher, &chunk, sizeof(message)) != AllocationResult_SUCCESS)
		ck_abort_msg("iceoryx has no chunk to lend");
	*(int64_t *)chunk = message;
	iox_pub_publish_chunk(publisher, chunk);
}

static int64_t take(int reader)
{
	iox_notification_info_t news;
	const void *chunk;
	uint64_t missed;

	while (iox_sub_take_chunk(subscribers[reader], &chunk) != ChunkReceiveResult_SUCCESS)
		iox_ws_wait(wait_sets[reader], &news, 1, &missed);

	int64_t message = *(const int64_t *)chunk;

	iox_sub_release_chunk(subscribers[reader], chunk);
	return message;
}

const struct transport iceoryx_transport = { "iceoryx", open_all, publish, take };
#endif
