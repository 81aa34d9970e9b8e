/* Calls functions as standard input asks, and reports on standard output. protocol.py is the other side. */
#include "system.h"

/* Of the code under test. */
#ifndef CONVENTION
#define CONVENTION
#endif

typedef CONVENTION int function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);
#include "functions.h"
#if defined(__x86_64__)
#include "stepping.h"
#endif

enum { MARK = 1, NEW_REFERENCE = 2, WATCH_STACK = 4, TAINT = 8, SYSTEM_RANDOMNESS = 16, STEP = 32 };
enum { IS_READ = 1, IS_WRITTEN = 2, AT_START = 4, IS_VALUE = 8 };
enum { ARGUMENTS = 6, RANDOMNESS = ARGUMENTS, MARGIN = 256, WATCHED_BYTES = 128 * 1024 };
enum { MARK_BEGIN = 0x7000, MARK_END = 0x7001 }; /* system calls that do not exist, for the emulator to see */

typedef struct {
    uint32_t size, flags, offset, secret_from, secret_to;
} argument;

static struct {
    uint32_t function, target, mode, repeats, poison;
    argument arguments[ARGUMENTS + 1];
} request;

static struct {
    uint64_t nanoseconds;
    int32_t status;
    uint32_t stack_used, strayed, divergence, place, unused;
} response;

static uint32_t arena_size, randomness_used;
static uint8_t *arenas[ARGUMENTS + 1], *buffers[ARGUMENTS + 1];
static uint8_t dead_stack[WATCHED_BYTES];

#ifdef RANDOMBYTES
CONVENTION int RANDOMBYTES(uint8_t *out, size_t length) {
    if (request.mode & SYSTEM_RANDOMNESS)
        return system_call(GETRANDOM, (long)out, (long)length, 0, 0, 0) != (long)length;
    if (length > request.arguments[RANDOMNESS].size - randomness_used) return -1;
    for (size_t i = 0; i < length; i++) out[i] = buffers[RANDOMNESS][randomness_used + i];
    randomness_used += (uint32_t)length;
    return 0;
}
#endif

static void set_secrecy(const void *memory, size_t size, int is_secret) {
    enum { MAKE_UNDEFINED = 0x4d430001, MAKE_DEFINED = 0x4d430002 };
    const volatile uintptr_t words[6] = {
        is_secret ? MAKE_UNDEFINED : MAKE_DEFINED, (uintptr_t)memory, size, 0, 0, 0};
    if (request.mode & TAINT) ask_valgrind(words);
}

/* The poisoned bytes on either side of a buffer, as far as its arena goes. */
static uint32_t visit_margins(int index, int poison) {
    uint8_t *const start = buffers[index], *const end = start + request.arguments[index].size;
    uint32_t changed = 0;
    for (int i = 0; i < 2 * MARGIN; i++) {
        uint8_t *const byte = i < MARGIN ? start - 1 - i : end + (i - MARGIN);
        if (byte < arenas[index] || byte >= arenas[index] + arena_size) continue;
        changed |= *byte != (uint8_t)request.poison;
        if (poison) *byte = (uint8_t)request.poison;
    }
    return changed;
}

static uintptr_t receive_argument(int index) {
    const argument a = request.arguments[index];
    if (a.flags & IS_VALUE) return a.size;
    uint8_t *const buffer = arenas[index] + (a.flags & AT_START ? a.offset : arena_size - a.offset - a.size);
    buffers[index] = buffer;
    visit_margins(index, 1);
    if (a.flags & IS_READ)
        transfer(READ, buffer, a.size);
    else
        for (size_t i = 0; i < a.size; i++) buffer[i] = (uint8_t)request.poison;
    set_secrecy(buffer + a.secret_from, a.secret_to - a.secret_from, 1);
    return (uintptr_t)buffer;
}

/* Before a call it poisons the stack below its caller. Afterwards it copies out what changed, top first. */
static __attribute__((noinline)) void watch_stack(int before, const uint8_t *top) {
    uint8_t area[WATCHED_BYTES];
    volatile uint8_t *low = area;
    __asm__ volatile("" : "+r"(low) : : "memory");
    const volatile uint8_t *const end = low + WATCHED_BYTES;
    if (before) {
        for (; low < end; low++) *low = (uint8_t)request.poison;
        return;
    }
    while (low < end && *low == (uint8_t)request.poison) low++;
    response.stack_used = (uint32_t)(top - low);
    for (uint32_t i = 0; i < response.stack_used && i < WATCHED_BYTES; i++)
        dead_stack[i] = top[-1 - (ptrdiff_t)i];
}

/* Named, so that an emulator's log shows them too. */
__attribute__((noinline)) void mark_begin(void) {
    system_call(MARK_BEGIN, (request.mode & NEW_REFERENCE) != 0, 0, 0, 0, 0);
}
__attribute__((noinline)) void mark_end(void) { system_call(MARK_END, 0, 0, 0, 0, 0); }

static __attribute__((noinline)) void call(function *callee, const uintptr_t *a) {
    const uint8_t *const top = __builtin_frame_address(0);
    if (request.mode & WATCH_STACK) {
        watch_stack(1, top);
        response.status = callee(a[0], a[1], a[2], a[3], a[4], a[5]);
        watch_stack(0, top);
    } else if (request.mode & MARK) {
        mark_begin();
        response.status = callee(a[0], a[1], a[2], a[3], a[4], a[5]);
        mark_end();
#if defined(__x86_64__)
    } else if (request.mode & STEP) {
        start_stepping((request.mode & NEW_REFERENCE) != 0);
        response.status = callee(a[0], a[1], a[2], a[3], a[4], a[5]);
        stop_stepping();
        response.divergence = step_divergence;
        response.place = divergence_place;
#endif
    } else {
        response.status = callee(a[0], a[1], a[2], a[3], a[4], a[5]);
        const uint64_t start = nanoseconds();
        for (uint32_t i = 0; i < request.repeats; i++) callee(a[0], a[1], a[2], a[3], a[4], a[5]);
        response.nanoseconds = nanoseconds() - start;
    }
}

/* Functions numbered past our own are `foreign`: a peer's. */
__attribute__((visibility("default"))) void serve(function *const *foreign) {
    const uint32_t own = sizeof functions / sizeof *functions;
    transfer(READ, &arena_size, sizeof arena_size);
    for (int i = 0; i <= ARGUMENTS; i++) arenas[i] = map_guarded(arena_size);
    while (transfer(READ, &request, sizeof request)) {
        uintptr_t values[ARGUMENTS + 1];
        for (int i = 0; i <= ARGUMENTS; i++) values[i] = receive_argument(i);
        randomness_used = response.stack_used = response.strayed = response.divergence = 0;
#ifdef CHOSEN_TARGET
        CHOSEN_TARGET = (int)request.target;
#endif
        call(request.function < own ? functions[request.function] : foreign[request.function - own], values);

        set_secrecy(&response, sizeof response, 0);
        for (int i = 0; i < ARGUMENTS; i++) {
            if (request.arguments[i].flags & IS_VALUE) continue;
            set_secrecy(buffers[i], request.arguments[i].size, 0);
            response.strayed |= visit_margins(i, 0);
        }
        transfer(WRITE, &response, sizeof response);
        for (int i = 0; i < ARGUMENTS; i++)
            if (request.arguments[i].flags & IS_WRITTEN)
                transfer(WRITE, buffers[i], request.arguments[i].size);
        transfer(WRITE, dead_stack,
                 response.stack_used < WATCHED_BYTES ? response.stack_used : WATCHED_BYTES);
    }
}

#if defined(__x86_64__)
__attribute__((force_align_arg_pointer))
#endif
void start(void) {
    serve(NULL);
    leave(0);
}
