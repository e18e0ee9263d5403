// Shadows a header that the pool kernel includes and does not use.
