from msnn_gui.collection.choices import recalled_choice as recalled_choice
from msnn_gui.collection.choices import remember_choice as remember_choice
