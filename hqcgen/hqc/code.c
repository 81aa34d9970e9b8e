/* The error-correcting code: the generated kernels, behind buffers of exact size and any alignment. */
#include "code.h"
#include "backend.h"

int NAME(code_encode)(uint8_t *codeword, const uint8_t *message) {
    ALIGNED_BYTES(padded, RM_ENCODE_CODEWORD_BYTES);
    encode(padded, message);
    copy_bytes(codeword, padded, CODEWORD_BYTES);
    return 0;
}

int NAME(code_decode)(uint8_t *message, const uint8_t *codeword) {
    ALIGNED_BYTES(padded, RM_DECODE_CODEWORD_BYTES);
    copy_and_pad(padded, sizeof padded, codeword, CODEWORD_BYTES);
    decode(message, padded);
    return 0;
}

#ifdef kernel_rs_decode_batch
/* A batch's blocks simply follow one another, so they fill every lane. Each symbol goes to its word's lane.
 */
NOT_INLINE void decode_inner_batch(uint8_t *symbols, const uint8_t *codewords, size_t count) {
    enum { BLOCK_BYTES = CODEWORD_BYTES / SYMBOLS_BYTES };
    ALIGNED_BYTES(blocks, RM_DECODE_BATCH_CODEWORD_BYTES);
    ALIGNED_BYTES(decoded, RM_DECODE_BATCH_SYMBOLS_BYTES);
    for (size_t done = 0, word = 0, position = 0; word < count; done += VECTOR_BYTES) {
        const size_t these = MIN(count * SYMBOLS_BYTES - done, VECTOR_BYTES);
        copy_and_pad(blocks, sizeof blocks, codewords + done * BLOCK_BYTES, these * BLOCK_BYTES);
        kernel_rm_decode_batch(decoded, blocks);
        for (size_t i = 0; i < these;) {
            const size_t run = MIN(these - i, SYMBOLS_BYTES - position);
            for (size_t j = 0; j < run; j++) symbols[(position + j) * VECTOR_BYTES + word] = decoded[i + j];
            i += run;
            position += run;
            if (position == SYMBOLS_BYTES) position = 0, word++;
        }
    }
}

/* Up to one word for each lane. */
NOT_INLINE void decode_across_lanes(uint8_t *messages, const uint8_t *codewords, size_t count) {
    ALIGNED_BYTES(symbols, RS_DECODE_BATCH_RECEIVED_BYTES);
    ALIGNED_BYTES(decoded, RS_DECODE_BATCH_MESSAGE_BYTES);
    zero_bytes(symbols, sizeof symbols);
    decode_inner_batch(symbols, codewords, count);
    kernel_rs_decode_batch(decoded, symbols);
    for (size_t word = 0; word < count; word++)
        for (size_t i = 0; i < MESSAGE_BYTES; i++)
            messages[word * MESSAGE_BYTES + i] = decoded[i * VECTOR_BYTES + word];
}
#endif

int NAME(code_decode_batch)(uint8_t *messages, const uint8_t *codewords, size_t count) {
    size_t done = 0;
#ifdef kernel_rs_decode_batch
    while (count - done > VECTOR_BYTES / 2) { /* fewer would leave too many lanes idle */
        const size_t these = MIN(count - done, VECTOR_BYTES);
        decode_across_lanes(messages + done * MESSAGE_BYTES, codewords + done * CODEWORD_BYTES, these);
        done += these;
    }
#endif
    for (; done < count; done++)
        NAME(code_decode)(messages + done * MESSAGE_BYTES, codewords + done * CODEWORD_BYTES);
    return 0;
}

int NAME(rm_decode)(uint8_t *symbols, const uint8_t *codeword) {
    ALIGNED_BYTES(padded, RM_DECODE_CODEWORD_BYTES);
    ALIGNED_BYTES(decoded, RM_DECODE_SYMBOLS_BYTES);
    copy_and_pad(padded, sizeof padded, codeword, CODEWORD_BYTES);
    kernel_rm_decode(decoded, padded);
    copy_bytes(symbols, decoded, SYMBOLS_BYTES);
    return 0;
}

int NAME(rs_decode)(uint8_t *message, const uint8_t *symbols) {
    ALIGNED_BYTES(padded, RS_DECODE_RECEIVED_BYTES);
    copy_and_pad(padded, sizeof padded, symbols, SYMBOLS_BYTES);
    decode_outer(message, padded);
    return 0;
}
