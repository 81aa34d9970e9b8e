/* A server with one long-lived key: it expands the key once, and decapsulates requests in batches.
 *
 *   cc -I<library>/include server.c <library>/lib/libhqc.a -o server && ./server */
#include <hqc.h>
#include <stdio.h>
#include <string.h>

enum { CLIENTS = 100, BATCH = 32 };

static uint8_t requests[CLIENTS][HQC1_CIPHERTEXT_BYTES];
static uint8_t client_secrets[CLIENTS][HQC1_SHARED_SECRET_BYTES],
    server_secrets[CLIENTS][HQC1_SHARED_SECRET_BYTES];

static int start_server(hqc1_secret_key *key, uint8_t *pk) {
    uint8_t sk[HQC1_SECRET_KEY_BYTES]; /* this is the form to store; an expanded key is not */
    const int failed = hqc1_keypair(pk, sk) != 0 || hqc1_expand_secret_key(key, sk) != 0;
    for (size_t i = 0; i < sizeof sk; i++) ((volatile uint8_t *)sk)[i] = 0;
    return failed;
}

static int connect_clients(const uint8_t *pk) {
    static hqc1_public_key key;
    if (hqc1_expand_public_key(&key, pk) != 0) return 1;
    for (int i = 0; i < CLIENTS; i++)
        if (hqc1_encaps_expanded(requests[i], client_secrets[i], &key) != 0) return 1;
    return 0;
}

/* The key is only read, so each batch could go to a thread of its own. */
static int serve(const hqc1_secret_key *key) {
    for (size_t done = 0; done < CLIENTS; done += BATCH) {
        const size_t count = CLIENTS - done < BATCH ? CLIENTS - done : BATCH;
        if (hqc1_decaps_batch(server_secrets[done], requests[done], key, count) != 0) return 1;
    }
    return 0;
}

int main(void) {
    static hqc1_secret_key key;
    uint8_t pk[HQC1_PUBLIC_KEY_BYTES];
    const int failed = start_server(&key, pk) || connect_clients(pk) || serve(&key);
    hqc1_wipe_secret_key(&key);
    if (failed || memcmp(client_secrets, server_secrets, sizeof server_secrets) != 0) return 1;
    printf("%d clients share a secret with the server\n", CLIENTS);
    return 0;
}
