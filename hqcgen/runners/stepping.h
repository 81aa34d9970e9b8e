/* Traces x86-64 code one instruction at a time, for instructions that QEMU does not know.
 *
 * A step is an instruction's address, and a hash of the registers that form its memory addresses. */

enum { SAME, BRANCH, ADDRESS };
enum { REGISTERS = 16, INSTRUCTION_POINTER = 16, CONTEXT_HEADER_WORDS = 5, MOST_STEPS = 1 << 25 };

static const uint16_t *address_registers; /* a set for each byte of the program */
static uint32_t (*reference_steps)[2];
static uint32_t steps, last_place, is_recording, step_divergence, divergence_place;

static void on_step(int signal, void *details, const uint64_t *context) {
    (void)signal, (void)details;
    const uint64_t *const registers = context + CONTEXT_HEADER_WORDS;
    const uint32_t place = (uint32_t)registers[INSTRUCTION_POINTER];
    uint64_t mixed = 0;
    for (unsigned set = address_registers[place]; set; set &= set - 1)
        mixed = (mixed ^ registers[__builtin_ctz(set)]) * 0x9e3779b97f4a7c15u;
    if (steps == MOST_STEPS) leave(4);
    uint32_t *const step = reference_steps[steps++];
    if (is_recording) {
        step[0] = place;
        step[1] = (uint32_t)(mixed >> 32);
    } else if (step_divergence == SAME && (step[0] != place || step[1] != mixed >> 32)) {
        step_divergence = step[0] != place ? BRANCH : ADDRESS;
        divergence_place = step[0] != place ? last_place : place;
    }
    last_place = place;
}

static __attribute__((naked)) void return_from_signal(void) { __asm__("movl $15, %eax; syscall"); }

CONVENTION int prepare_stepping(uintptr_t address, uintptr_t count, uintptr_t c, uintptr_t d, uintptr_t e,
                                uintptr_t f) {
    (void)c, (void)d, (void)e, (void)f;
    const uint16_t *const sets = (const uint16_t *)address;
    enum { SIGNAL_ACTION = 13, TRAP_SIGNAL = 5, WITH_CONTEXT_AND_RESTORER = 0x04000004 };
    uint16_t *const kept = (uint16_t *)map_guarded((2 * count / GUARD_BYTES + 1) * GUARD_BYTES);
    for (size_t i = 0; i < count; i++) kept[i] = sets[i];
    address_registers = kept;
    reference_steps = (uint32_t (*)[2])map_guarded(MOST_STEPS * sizeof *reference_steps);
    const uintptr_t action[4] = {(uintptr_t)on_step, WITH_CONTEXT_AND_RESTORER, (uintptr_t)return_from_signal,
                                 0};
    return (int)system_call(SIGNAL_ACTION, TRAP_SIGNAL, (long)action, 0, 8, 0);
}

static void start_stepping(int new_reference) {
    is_recording = (uint32_t)new_reference;
    steps = step_divergence = 0;
    __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" : : : "cc", "memory");
}

static void stop_stepping(void) {
    __asm__ volatile("pushfq; andq $~0x100, (%%rsp); popfq" : : : "cc", "memory");
}
