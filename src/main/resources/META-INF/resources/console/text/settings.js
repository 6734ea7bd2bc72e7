// The limits and quotas, as the console names and reads them.

import { COUNT, SIZE, TIME } from "./quantities.js";

const INT = 2 ** 31 - 1;
const LARGE = Number.MAX_SAFE_INTEGER;

const limit = (key, label, meaning, kind, max) => ({ key, label, meaning, kind, min: 0, max });
const quota = (key, label, meaning, kind, min, max) => ({
  ...limit(key, label, meaning, kind, max),
  min,
  liftable: true,
});

export const LIMITS = [
  limit("maxVariables", "Variables", "How many a session may hold", COUNT, INT),
  limit("maxNameLength", "Name length", "Characters in one name", COUNT, INT),
  limit("maxTotalSizeBytes", "Total size", "All names and values together", SIZE, LARGE),
];

export const QUOTAS = [
  quota("maxQuerySeconds", "Query time", "A longer one is cancelled", TIME, 1, INT),
  quota("maxSlotsPerUser", "Slots", "A user's further tasks wait", COUNT, 1, INT),
  quota("maxSessionsPerUser", "Sessions", "Open at once, for a user", COUNT, 0, INT),
  quota("maxStreamsPerUser", "Streams", "Running at once, for a user", COUNT, 0, INT),
  quota("maxUploadBytesPerSession", "Uploads", "In all, for a session", SIZE, 0, LARGE),
];
