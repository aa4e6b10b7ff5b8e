/* SPDX-License-Identifier: MIT */
/*
 * The slot protocol of lib/ring/slots.c: a writer, a `latest` reader and an `every` reader, each
 * step one access to shared memory. It checks that a held frame never changes, that the writer
 * always finds a slot, and that no frame still in the history is reported as lost.
 *
 * -DNO_READER_REREAD: the reader checks the slot's sequence before it pins, not after.
 * -DNO_WRITER_REREAD: the writer reads the pins before it invalidates, not after.
 * -DGARBAGE: the `latest` reader is replaced by a pin that may read as anything, each time.
 */
#ifndef FRAMES
#define FRAMES 5
#endif
#ifndef HISTORY
#define HISTORY 1
#endif
#ifndef HOLDS
#define HOLDS 1 /* of the `every` reader; the other has one */
#endif

#define PINS (HOLDS + 1)
#define SLOTS (HISTORY + PINS + 1)
#define INDEX (HISTORY + 1)
#define TORN 255

byte head;
byte index[INDEX];
byte sequence[SLOTS];
byte pixels[SLOTS];
byte pins[PINS]; /* a slot + 1, or 0 */

inline collect_pins()
{
	pinned = 0;
	i = 0;
	do
	:: atomic { i < PINS -> pinned = pinned | 1 << pins[i]; i++ }
	:: else -> break
	od;
#ifdef GARBAGE
	atomic { select(i : 0 .. SLOTS); pinned = pinned | 1 << i; i = 0 }
#else
	i = 0
#endif
}

active proctype writer()
{
	byte slot, i, pinned;

	do
	:: head == FRAMES -> break
	:: else ->
#ifndef NO_WRITER_REREAD
		collect_pins();
#endif
		d_step {
			slot = 0;
			do
			:: slot < SLOTS && (sequence[slot] != 0 || (pinned & 2 << slot) != 0) -> slot++
			:: else -> break
			od;
			assert(slot < SLOTS);
			pinned = 0;
			pixels[slot] = TORN
		}
		pixels[slot] = head + 1;
		sequence[slot] = head + 1;
		index[(head + 1) % INDEX] = slot;
		head++;
#ifdef NO_WRITER_REREAD
		collect_pins();
#endif
		if
		:: head > HISTORY -> sequence[index[(head - HISTORY) % INDEX]] = 0
		:: else
		fi
	od
}

/* It may stop for good at any step, which is how a stalled or killed reader looks. */
proctype reader(byte first_pin, holds, reach)
{
	byte passed, slot, hold;
	byte held[HOLDS];
	bool found;

end:	do
	:: atomic { hold = (hold + 1) % holds }
	:: atomic { held[hold] == 0 && head > passed ->
		passed = (head - passed > reach -> head - reach : passed) + 1 }
		slot = index[passed % INDEX];
#ifdef NO_READER_REREAD
		found = sequence[slot] == passed;
		pins[first_pin + hold] = slot + 1;
#else
		pins[first_pin + hold] = slot + 1;
		found = sequence[slot] == passed;
#endif
		atomic {
			if
			:: found -> held[hold] = passed
			:: else -> assert(head >= passed + HISTORY); pins[first_pin + hold] = 0
			fi;
			slot = 0;
			found = false
		}
	:: d_step { held[hold] != 0 ->
		assert(pixels[pins[first_pin + hold] - 1] == held[hold]);
		pins[first_pin + hold] = 0;
		held[hold] = 0 }
	od
}

init
{
	atomic {
		run reader(0, HOLDS, HISTORY);
#ifndef GARBAGE
		run reader(HOLDS, 1, 1)
#endif
	}
}
