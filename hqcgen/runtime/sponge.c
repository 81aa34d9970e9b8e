#include "sponge.h"

#include "kernels.h"
#include "vector.h"

/* A job's words lie `stride` apart: side by side with other jobs', or alone. */
INLINE void absorb_byte(uint64_t *state, size_t stride, uint32_t position, uint8_t byte) {
    state[position / 8 * stride] ^= (uint64_t)byte << position % 8 * 8;
}

INLINE void absorb_block(sponge *job, uint64_t *state, size_t stride) {
    if (!job->suffix) return;
    const uint8_t *input = job->input;
    uint32_t position = job->position;
    const uint32_t taken = MIN(job->input_left, job->rate - position), end = position + taken;
    if (taken == SHAKE256_RATE) {
        UNROLLED
        for (size_t i = 0; i < SHAKE256_RATE / 8; i++) state[i * stride] ^= load64(input + 8 * i);
        input += taken;
    } else {
        ROLLED
        for (; position + 8 <= end; position += 8, input += 8) state[position / 8 * stride] ^= load64(input);
        ROLLED
        for (; position < end; position++) absorb_byte(state, stride, position, *input++);
        for (; job->suffix && position < job->rate; position++, job->suffix >>= 8)
            absorb_byte(state, stride, position, (uint8_t)job->suffix);
        if (!job->suffix) absorb_byte(state, stride, job->rate - 1u, 0x80);
    }
    job->input = input;
    job->input_left -= taken;
    job->position = 0;
}

INLINE void squeeze_block(sponge *job, const uint64_t *state, size_t stride) {
    if (job->suffix) return;
    uint8_t *const output = job->output;
    const uint32_t given = MIN(job->output_left, job->rate);
    if (given == SHAKE256_RATE) {
        UNROLLED
        for (size_t i = 0; i < SHAKE256_RATE / 8; i++) store64(output + 8 * i, state[i * stride]);
    } else {
        uint32_t at = 0;
        ROLLED
        for (; at + 8 <= given; at += 8) store64(output + at, state[at / 8 * stride]);
        ROLLED
        for (; at < given; at++) output[at] = (uint8_t)(state[at / 8 * stride] >> at % 8 * 8);
    }
    job->output += given;
    job->output_left -= given;
}

static void finish_alone(sponge *job) {
    while (job->output_left) {
        absorb_block(job, job->state, 1);
        kernel_keccak(job->state);
        squeeze_block(job, job->state, 1);
    }
}

/* Runs the jobs side by side until one of them is finished. */
NOT_INLINE void advance_together(sponge *const *jobs, size_t count) {
    _Alignas(vector) _Alignas(uint64_t) uint64_t states[25 * KECCAK_LANES];
    zero_bytes(states, sizeof states);
    for (size_t lane = 0; lane < count; lane++)
        for (size_t i = 0; i < 25; i++) states[i * KECCAK_LANES + lane] = jobs[lane]->state[i];
    for (int all_busy = 1; all_busy;) {
        ROLLED
        for (size_t lane = 0; lane < count; lane++) absorb_block(jobs[lane], states + lane, KECCAK_LANES);
        kernel_keccak_lanes(states);
        ROLLED
        for (size_t lane = 0; lane < count; lane++) {
            squeeze_block(jobs[lane], states + lane, KECCAK_LANES);
            all_busy &= jobs[lane]->output_left != 0;
        }
    }
    for (size_t lane = 0; lane < count; lane++)
        if (jobs[lane]->output_left)
            for (size_t i = 0; i < 25; i++) jobs[lane]->state[i] = states[i * KECCAK_LANES + lane];
}

void TARGET_NAME(sponge_run)(sponge *const *jobs, size_t required, size_t count) {
    for (size_t first = 0; first < required;) {
        sponge *busy[KECCAK_LANES];
        size_t lanes = 0;
        for (size_t i = first; i < count && lanes < KECCAK_LANES; i++)
            if (jobs[i]->output_left) busy[lanes++] = jobs[i];
        if (!jobs[first]->output_left)
            first++;
        else if (KECCAK_LANES > 1 && lanes >= KECCAK_WORTHWHILE_LANES)
            advance_together(busy, lanes);
        else
            finish_alone(jobs[first]);
    }
}
