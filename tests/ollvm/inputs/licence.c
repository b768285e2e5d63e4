// The kinds of code in a licence checker: parsing, a hash, a cipher and decisions.
typedef struct licence {
  unsigned seats, expiry, features;
  unsigned long long signature;
} licence;

void refuse(const char *why);
unsigned today(void);

int digit(int letter) {
  if (letter >= '0' && letter <= '9')
    return letter - '0';
  if (letter >= 'A' && letter <= 'V')
    return letter - 'A' + 10;
  refuse("letter");
  return -1;
}

unsigned long long hash(const char *text, unsigned long long state) {
  while (*text) {
    state = (state ^ *text++) * 0x100000001b3;
    state += state >> 29;
  }
  return state;
}

void scramble(unsigned *halves, const unsigned *key, int rounds) {
  for (unsigned sum = 0; rounds-- > 0; sum += 0x9e3779b9) {
    halves[0] += ((halves[1] << 4 ^ halves[1] >> 5) + halves[1]) ^ (sum + key[sum & 3]);
    halves[1] -= (halves[0] | sum) & (key[sum >> 11 & 3] - halves[0]);
  }
}

int parse(const char *text, licence *out) {
  for (int field = 0; *text; text++) {
    if (*text == '-') {
      field++;
      continue;
    }
    int value = digit(*text);
    switch (field) {
    case 0: out->seats = out->seats * 32 + value; break;
    case 1: out->expiry = out->expiry * 31 + value; break;
    case 2: out->features |= 1u << value; break;
    case 3: out->signature = out->signature << 5 ^ value; break;
    default: return 0;
    }
  }
  return 1;
}

int check(const char *owner, const licence *held, unsigned users) {
  if (held->seats < users)
    refuse("seats");
  else if (held->expiry - today() > 3650)
    refuse("expired");
  else if (hash(owner, held->seats + held->expiry) != held->signature)
    refuse("signature");
  else
    return held->features & 0x7fff;
  return 0;
}
