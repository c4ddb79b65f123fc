"""The users and groups that the Django tasks of browse.py look for. Run it in `manage.py shell`."""

from django.contrib.auth.models import Group, User

Group.objects.create(name="Editors")
for number in range(1, 131):
    User.objects.create(
        username=f"user{number:03}", email=f"desk{number * 7}@example.com", is_staff=number in (42, 117)
    )
