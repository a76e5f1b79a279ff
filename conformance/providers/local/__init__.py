"""The `local` provider: the control plane and the controllers as processes, with kwok for nodes."""
