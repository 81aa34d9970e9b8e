/* A key exchange on a Cortex-M4 with no operating system and no C library.
 *
 * It talks to its debugger, or to QEMU, by semihosting. That is also where its randomness comes from: on a
 * real board, read the hardware generator in hqc_randombytes. */
#include <hqc.h>

enum { OPEN = 0x01, CLOSE = 0x02, PRINT = 0x04, READ = 0x06, EXIT = 0x18 };
enum { FINISHED = 0x20026, FAILED = 0x20023 };

static int semihost(int operation, uintptr_t argument) {
    register int r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

int hqc_randombytes(uint8_t *out, size_t length) {
    static const char path[] = "/dev/urandom";
    enum { FOR_READING = 1 };
    const int file = semihost(OPEN, (uintptr_t)(uintptr_t[]){(uintptr_t)path, FOR_READING, sizeof path - 1});
    if (file < 0) return -1;
    const uintptr_t request[] = {(uintptr_t)file, (uintptr_t)out, length};
    const int unread = semihost(READ, (uintptr_t)request);
    semihost(CLOSE, (uintptr_t)request);
    return unread;
}

static int exchange(void) {
    static uint8_t pk[HQC1_PUBLIC_KEY_BYTES], sk[HQC1_SECRET_KEY_BYTES], ct[HQC1_CIPHERTEXT_BYTES];
    uint8_t sent[HQC1_SHARED_SECRET_BYTES], received[HQC1_SHARED_SECRET_BYTES], difference = 0;
    if (hqc1_keypair(pk, sk) != 0 || hqc1_encaps(ct, sent, pk) != 0 || hqc1_decaps(received, ct, sk) != 0)
        return 1;
    for (size_t i = 0; i < sizeof sent; i++) difference |= sent[i] ^ received[i];
    return difference;
}

extern uint8_t bss_start[], bss_end[], stack_top[];

void reset(void) {
    for (volatile uint8_t *byte = bss_start; byte != bss_end; byte++)
        *byte = 0; /* the library has one word here */
    const int failed = exchange();
    semihost(PRINT, (uintptr_t)(failed ? "the exchange failed\n" : "both sides hold the same secret\n"));
    semihost(EXIT, failed ? FAILED : FINISHED);
}

static void fault(void) { semihost(EXIT, FAILED); }

__attribute__((section(".vectors"), used)) static const struct {
    const void *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
