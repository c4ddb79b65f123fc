"""The page model: a page's elements, marked once with how a person sees them."""
