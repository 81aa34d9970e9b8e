/* The KEM. A single call is a batch of one, and a plain key is expanded on the stack.
 *
 * The caller, api.c, wipes the stack afterwards. Where a key's sampler ran out of draws, masks clear the
 * outputs. */
#include "hashes.h"
#include "pke.h"

#define PUBLIC_TAG 0x79656b2d63696c62u
#define SECRET_TAG 0x79656b2d74657263u

typedef struct {
    uint64_t tag;
    uint8_t hash[HASH_BYTES], h[RING_BYTES], s[RING_BYTES];
} public_key;

/* What decapsulation needs besides s, which a plain call reads where it lies. */
typedef struct {
    uint8_t y[RING_PREPARE_OPERAND_BYTES], sigma[MESSAGE_BYTES], hash[HASH_BYTES], h[RING_BYTES];
} opened_key;

typedef struct {
    uint64_t tag;
    opened_key opened;
    uint8_t pk[PUBLIC_KEY_BYTES];
} secret_key;

_Static_assert(sizeof(public_key) == EXPANDED_PUBLIC_KEY_BYTES, "the header's public key has another size");
_Static_assert(sizeof(secret_key) <= EXPANDED_SECRET_KEY_BYTES, "the header's secret key is too small");

/* A secret key that is more than its seed: pk, then these. */
enum {
    SK_SECRET_SEED = PUBLIC_KEY_BYTES,
    SK_SIGMA = SK_SECRET_SEED + SEED_BYTES,
    SK_SEED = SK_SIGMA + MESSAGE_BYTES
};
enum { CT_SALT = RING_BYTES + CODEWORD_BYTES };

/* One encapsulation, or the repeat of one. Batches take as many at a time as the permutation has lanes. */
typedef struct {
    sponge job, side_job; /* the side job expands h, or hashes the rejection secret */
    const uint8_t *key_hash, *h, *s;
    uint8_t own_key_hash[HASH_BYTES], coins[COINS_BYTES], rejection_secret[SHARED_SECRET_BYTES];
    uint8_t secret_and_theta[SHARED_SECRET_BYTES + SEED_BYTES], noise[NOISE_STREAM_BYTES];
} item;
enum { BATCH = KECCAK_LANES };

INLINE int status_of(uint32_t shortfall) { return (int)(shortfall & (uint32_t)ERROR_KEY); }

INLINE int fail(int error, void *output, size_t size, void *other_output, size_t other_size) {
    zero_bytes(output, size);
    zero_bytes(other_output, other_size);
    return error;
}

/* Keys */

int NAME(check_public_key)(const uint8_t *pk) {
    return pk[PUBLIC_KEY_BYTES - 1] >> ((RING_BITS - 1) % 8 + 1) ? ERROR_KEY : 0;
}

/* Fills all of the key but its hash. Returns all ones on a shortfall. */
NOT_INLINE uint32_t derive(opened_key *key, uint8_t *pk, uint8_t *secret_seed, const uint8_t *seed) {
    uint8_t expanded[SEED_BYTES + MESSAGE_BYTES], seeds[2 * SEED_BYTES], stream[SAMPLE_KEYS_STREAM_BYTES];
    sponge first, second;
    start_key_seed_expansion(&first, expanded, seed);
    run_job(&first);
    start_i(&first, seeds, expanded);
    run_job(&first);
    start_xof(&first, stream, sizeof stream, seeds);
    start_xof(&second, key->h, RING_BYTES, seeds + SEED_BYTES);
    run_jobs((sponge *[]){&first, &second}, 2, 2);

    copy_bytes(key->sigma, expanded + SEED_BYTES, MESSAGE_BYTES);
    copy_bytes(secret_seed, seeds, SEED_BYTES);
    copy_bytes(pk, seeds + SEED_BYTES, SEED_BYTES);
    return generate_key(pk + SEED_BYTES, key->y, key->h, stream);
}

int NAME(keypair_derand)(uint8_t *pk, uint8_t *sk, const uint8_t *seed) {
    opened_key key;
    uint8_t secret_seed[SEED_BYTES];
    const uint32_t shortfall = derive(&key, pk, secret_seed, seed);
    if (!SEED_IS_SECRET_KEY) {
        copy_bytes(sk, pk, PUBLIC_KEY_BYTES);
        copy_bytes(sk + SK_SECRET_SEED, secret_seed, SEED_BYTES);
        copy_bytes(sk + SK_SIGMA, key.sigma, MESSAGE_BYTES);
    }
    copy_bytes(sk + SECRET_KEY_BYTES - SEED_BYTES, seed, SEED_BYTES);
    clear_bytes_if(shortfall, pk, PUBLIC_KEY_BYTES);
    clear_bytes_if(shortfall, sk, SECRET_KEY_BYTES);
    return status_of(shortfall);
}

int NAME(keypair)(uint8_t *pk, uint8_t *sk) {
    uint8_t seed[SEED_BYTES];
    if (LIBRARY_NAME(randombytes)(seed, sizeof seed) != 0)
        return fail(ERROR_RANDOMNESS, pk, PUBLIC_KEY_BYTES, sk, SECRET_KEY_BYTES);
    return NAME(keypair_derand)(pk, sk, seed);
}

/* Where the secret key is a seed, the public key is derived into `pk`. Returns all ones on a shortfall. */
NOT_INLINE uint32_t open_secret_key(opened_key *key, uint8_t *pk, const uint8_t *sk) {
    sponge hash_job, h_job, y_job;
    if (SEED_IS_SECRET_KEY) {
        uint8_t secret_seed[SEED_BYTES];
        const uint32_t shortfall = derive(key, pk, secret_seed, sk);
        start_h(&hash_job, key->hash, pk);
        run_job(&hash_job);
        return shortfall;
    }
    uint8_t stream[SAMPLE_KEY_STREAM_BYTES];
    uint16_t positions[KEY_WEIGHT];
    start_h(&hash_job, key->hash, sk);
    start_xof(&h_job, key->h, RING_BYTES, sk);
    start_xof(&y_job, stream, sizeof stream, sk + SK_SECRET_SEED);
    run_jobs((sponge *[]){&hash_job, &h_job, &y_job}, 3, 3);
    copy_bytes(key->sigma, sk + SK_SIGMA, MESSAGE_BYTES);
    const int shortfall = kernel_sample_key(positions, stream);
    kernel_ring_prepare(key->y, positions, KEY_WEIGHT);
    return (uint32_t)shortfall;
}

int NAME(expand_secret_key)(void *expanded, const uint8_t *sk) {
    secret_key *const key = expanded;
    zero_bytes(key, EXPANDED_SECRET_KEY_BYTES);
    key->tag = SECRET_TAG;
    if (!SEED_IS_SECRET_KEY) copy_bytes(key->pk, sk, PUBLIC_KEY_BYTES);
    const uint32_t shortfall = open_secret_key(&key->opened, key->pk, sk);
    clear_bytes_if(shortfall, expanded, sizeof *key);
    return status_of(shortfall);
}

int NAME(expand_public_key)(void *expanded, const uint8_t *pk) {
    public_key *const key = expanded;
    zero_bytes(key, sizeof *key);
    if (NAME(check_public_key)(pk) != 0) return ERROR_KEY;
    sponge hash_job, h_job;
    start_h(&hash_job, key->hash, pk);
    start_xof(&h_job, key->h, RING_BYTES, pk);
    run_jobs((sponge *[]){&hash_job, &h_job}, 2, 2);
    copy_bytes(key->s, pk + SEED_BYTES, RING_BYTES);
    key->tag = PUBLIC_TAG;
    return 0;
}

/* Encapsulation */

/* From each item's coins: its shared secret and its noise. `jobs` lists each item's job, and then any riders.
 */
static void hash_coins(item *items, size_t count, sponge *const *jobs, size_t job_count) {
    for (item *it = items; it < items + count; it++)
        start_g(&it->job, it->secret_and_theta, it->key_hash, it->coins);
    run_jobs(jobs, count, job_count);
    for (item *it = items; it < items + count; it++)
        start_xof(&it->job, it->noise, sizeof it->noise, it->secret_and_theta + SHARED_SECRET_BYTES);
    run_jobs(jobs, count, job_count);
}

/* Lists every item's job, and then every item's side job. */
INLINE void list_jobs(sponge **jobs, item *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        jobs[i] = &items[i].job;
        jobs[count + i] = &items[i].side_job;
    }
}

/* Each item has its coins and its key. */
static void encapsulate(uint8_t *ct, uint8_t *ss, item *items, size_t count) {
    sponge *jobs[2 * BATCH];
    list_jobs(jobs, items, count);
    hash_coins(items, count, jobs, count);
    for (item *it = items; it < items + count; it++, ct += CIPHERTEXT_BYTES, ss += SHARED_SECRET_BYTES) {
        encrypt((destination){WRITE, .out = ct}, it->h, it->s, it->coins, it->noise);
        copy_bytes(ct + CT_SALT, it->coins + MESSAGE_BYTES, SALT_BYTES);
        copy_bytes(ss, it->secret_and_theta, SHARED_SECRET_BYTES);
    }
}

/* Each item has its coins. h is public, so it waits in the ciphertext, where u will replace it. */
static void encapsulate_to(uint8_t *ct, uint8_t *ss, const uint8_t *pk, item *items, size_t count) {
    sponge *jobs[2 * BATCH];
    list_jobs(jobs, items, count);
    for (size_t i = 0; i < count; i++, pk += PUBLIC_KEY_BYTES) {
        item *const it = &items[i];
        start_h(&it->job, it->own_key_hash, pk);
        start_xof(&it->side_job, ct + i * CIPHERTEXT_BYTES, RING_BYTES, pk);
        it->key_hash = it->own_key_hash;
        it->h = ct + i * CIPHERTEXT_BYTES;
        it->s = pk + SEED_BYTES;
    }
    run_jobs(jobs, 2 * count, 2 * count);
    encapsulate(ct, ss, items, count);
}

/* Nothing is drawn for an invalid key, and no output survives a failure. */
INLINE int encapsulate_all(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins, size_t count,
                           item *items, size_t room) {
    for (size_t i = 0; i < count; i++)
        if (NAME(check_public_key)(pk + i * PUBLIC_KEY_BYTES) != 0)
            return fail(ERROR_KEY, ct, count * CIPHERTEXT_BYTES, ss, count * SHARED_SECRET_BYTES);
    for (size_t done = 0; done < count; done += room) {
        const size_t these = MIN(room, count - done);
        for (item *it = items; it < items + these; it++) {
            if (coins)
                copy_bytes(it->coins, coins, COINS_BYTES);
            else if (LIBRARY_NAME(randombytes)(it->coins, COINS_BYTES) != 0)
                return fail(ERROR_RANDOMNESS, ct, count * CIPHERTEXT_BYTES, ss, count * SHARED_SECRET_BYTES);
        }
        encapsulate_to(ct + done * CIPHERTEXT_BYTES, ss + done * SHARED_SECRET_BYTES,
                       pk + done * PUBLIC_KEY_BYTES, items, these);
    }
    return 0;
}

int NAME(encaps_derand)(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins) {
    item it;
    return encapsulate_all(ct, ss, pk, coins, 1, &it, 1);
}

int NAME(encaps)(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    item it;
    return encapsulate_all(ct, ss, pk, NULL, 1, &it, 1);
}

int NAME(encaps_batch)(uint8_t *ct, uint8_t *ss, const uint8_t *pk, size_t count) {
    item items[BATCH];
    return encapsulate_all(ct, ss, pk, NULL, count, items, BATCH);
}

int NAME(encaps_expanded)(uint8_t *ct, uint8_t *ss, const void *expanded) {
    const public_key *const key = expanded;
    item it;
    if (key->tag != PUBLIC_TAG) return fail(ERROR_KEY, ct, CIPHERTEXT_BYTES, ss, SHARED_SECRET_BYTES);
    if (LIBRARY_NAME(randombytes)(it.coins, COINS_BYTES) != 0)
        return fail(ERROR_RANDOMNESS, ct, CIPHERTEXT_BYTES, ss, SHARED_SECRET_BYTES);
    it.key_hash = key->hash;
    it.h = key->h;
    it.s = key->s;
    encapsulate(ct, ss, &it, 1);
    return 0;
}

/* Decapsulation */

static void decapsulate(uint8_t *ss, const uint8_t *ct, const opened_key *key, const uint8_t *pk, item *items,
                        size_t count) {
    sponge *jobs[2 * BATCH];
    list_jobs(jobs, items, count);
    for (size_t i = 0; i < count; i++) {
        item *const it = &items[i];
        const uint8_t *const its_ct = ct + i * CIPHERTEXT_BYTES;
        decrypt(it->coins, its_ct, key->y);
        copy_bytes(it->coins + MESSAGE_BYTES, its_ct + CT_SALT, SALT_BYTES);
        it->key_hash = key->hash;
        start_j(&it->side_job, it->rejection_secret, key->hash, key->sigma, its_ct);
    }
    hash_coins(items, count, jobs, 2 * count);
    run_jobs(jobs + count, count, count);
    for (item *it = items; it < items + count; it++, ct += CIPHERTEXT_BYTES, ss += SHARED_SECRET_BYTES) {
        const uint32_t rejected =
            encrypt((destination){COMPARE, .expected = ct}, key->h, pk + SEED_BYTES, it->coins, it->noise);
        select_bytes(ss, rejected, it->rejection_secret, it->secret_and_theta, SHARED_SECRET_BYTES);
    }
}

int NAME(decaps)(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    _Alignas(vector) opened_key key;
    uint8_t derived_pk[SEED_IS_SECRET_KEY ? PUBLIC_KEY_BYTES : 1];
    item it;
    const uint32_t shortfall = open_secret_key(&key, derived_pk, sk);
    decapsulate(ss, ct, &key, SEED_IS_SECRET_KEY ? derived_pk : sk, &it, 1);
    clear_bytes_if(shortfall, ss, SHARED_SECRET_BYTES);
    return status_of(shortfall);
}

INLINE int decapsulate_all(uint8_t *ss, const uint8_t *ct, const secret_key *key, size_t count, item *items,
                           size_t room) {
    if (key->tag != SECRET_TAG) return fail(ERROR_KEY, ss, count * SHARED_SECRET_BYTES, NULL, 0);
    for (size_t done = 0; done < count; done += room)
        decapsulate(ss + done * SHARED_SECRET_BYTES, ct + done * CIPHERTEXT_BYTES, &key->opened, key->pk,
                    items, MIN(room, count - done));
    return 0;
}

int NAME(decaps_expanded)(uint8_t *ss, const uint8_t *ct, const void *expanded) {
    item it;
    return decapsulate_all(ss, ct, expanded, 1, &it, 1);
}

int NAME(decaps_batch)(uint8_t *ss, const uint8_t *ct, const void *expanded, size_t count) {
    item items[BATCH];
    return decapsulate_all(ss, ct, expanded, count, items, BATCH);
}
